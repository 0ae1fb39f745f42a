//! The one function that a set of overloads stands for where it is not called.

use super::Sema;
use super::deduce::{Bindings, Fit};
use super::overload::{Overloads, Viable};
use crate::cxx::failure::{Result, unless_ill_formed};
use crate::cxx::tree::{Expr, FunctionId, Node};
use crate::cxx::types::{Entity, Shape, Ty};
use crate::cxx::value::{Pointer, Value};
use crate::lex::Symbol;

impl Sema<'_> {
    /// The functions of a set that have a type and are the most specialized. Several are declarations of one.
    pub(super) fn with_signature(&mut self, set: &Overloads, signature: Ty) -> Result<Vec<FunctionId>> {
        let Shape::Function { returns, params, .. } = self.types[signature] else { return Ok(Vec::new()) };
        let (params, mut matching) = (self.types[params].clone(), Vec::new());
        for &of in &set.candidates {
            let template = self.template_params(of.decl);
            let spread = self.spread(&template, set.explicit.as_deref().unwrap_or_default());
            let Some(mut deduced) = spread.filter(|_| !template.is_empty() || set.explicit.is_none()) else { continue };
            let may_extend = template.iter().zip(&deduced).any(|(param, written)| param.is_pack && written.is_some());
            if deduced.contains(&None) || may_extend {
                let (patterns, mut bindings) =
                    (self.patterns(of)?.iter().cloned().collect::<Result<Vec<_>>>()?, Bindings::default());
                let patterns: Vec<_> =
                    (0..).zip(patterns).map(|(index, pattern)| self.collapsed(pattern, params.get(index))).collect();
                let result = self.result_pattern(of)?;
                let fits = self.match_lists(&patterns, &params, &mut bindings)
                    && result.is_none_or(|result| self.match_type(result, returns, Fit::Exact, &mut bindings));
                if !fits && deduced.contains(&None) {
                    continue;
                }
                for (slot, found) in deduced.iter_mut().zip(bindings.arguments(&template)).filter(|_| fits) {
                    *slot = match (*slot, found) {
                        (Some(Entity::Pack(written)), Some(Entity::Pack(all)))
                            if self.types[written].len() < self.types[all].len() =>
                        {
                            let extended =
                                [&self.types[written][..], &self.types[all][self.types[written].len()..]].concat();
                            Some(self.pack(&extended))
                        }
                        _ => slot.or(found),
                    };
                }
            }
            if let Some(function) = unless_ill_formed(self.well_formed_instance(of, &deduced))?
                && (self.declared_signature(function)? == signature
                    || !self.has_auto(returns) && self.signature(function)? == signature)
            {
                matching.push(Viable {
                    of: Some(of),
                    function: Ok(Some(function)),
                    sequences: params.iter().map(|_| None).collect(),
                    second: None,
                });
            }
        }
        let mut best = Vec::new();
        for one in &matching {
            let mut is_beaten = false;
            for other in &matching {
                is_beaten |= self.is_better(other, one)?;
            }
            best.extend(one.function.clone()?.filter(|_| !is_beaten));
        }
        Ok(best)
    }

    /// The one function that a set holds, if it is not to be chosen by a type.
    pub(super) fn only_function(&mut self, named: Expr) -> Result<Expr> {
        let &Node::Functions(set) = self.node(named) else { return Ok(named) };
        let (set, mut found) = (self.overloads[set].clone(), Vec::new());
        for &of in &set.candidates {
            let template = self.template_params(of.decl);
            let spread = self.spread(&template, set.explicit.as_deref().unwrap_or_default());
            match spread.filter(|_| template.is_empty() != set.explicit.is_some()) {
                Some(deduced) => found.extend(unless_ill_formed(self.well_formed_instance(of, &deduced))?),
                None if set.explicit.is_none() => {
                    return Err(self.invalid("this names a template, and no one function"));
                }
                None => {}
            }
        }
        self.function_lvalue(set.name, &found)
    }

    /// A function as an lvalue, given each declaration of it.
    pub(super) fn function_lvalue(&mut self, name: Symbol, found: &[FunctionId]) -> Result<Expr> {
        let mut is_one = !found.is_empty();
        for &other in found.iter().skip(1) {
            is_one &= self.is_redeclaration(found[0], other)?;
        }
        if !is_one {
            return Err(self.invalid(format!("`{}` names no one function here", self.text(name))));
        }
        let signature = self.signature(found[0])?;
        Ok(self.lvalue(signature, Node::Constant(Value::Pointer(Pointer::Function(found[0])))))
    }
}
