//! Gives a scope to the names that text which is left out in doubt may declare. Each doubt goes by the name of its macro.

use rustc_hash::FxHashMap;

use super::{Pos, Scope, Unit};
use crate::lex::{Kind, Symbol};
use crate::preprocess::Missing;

#[derive(Clone, Default)]
pub(crate) struct LeftOut {
    names: FxHashMap<(Scope, Symbol), Pos>,
    /// Functions and specializations in namespaces, which count wherever they stand.
    overloads: FxHashMap<Symbol, Pos>,
    /// The classes that may have more data members.
    fields: FxHashMap<Scope, Pos>,
    /// Each `using namespace` that may or may not be there: where it stands, and the last name in it.
    directives: Vec<(Scope, Symbol, Pos)>,
}

impl LeftOut {
    pub fn overloads(&self, name: Symbol) -> Option<Pos> {
        self.overloads.get(&name).copied()
    }

    pub fn fields(&self, class: Scope) -> Option<Pos> {
        self.fields.get(&class).copied()
    }
}

impl Unit {
    /// Takes note of what was left out just before a declaration, or before the end of a scope.
    pub(super) fn note_left_out(&mut self, scope: Scope, at: Pos) {
        if !self.tokens.has_doubts() {
            return;
        }
        let class = self[scope].name.filter(|_| !self.is_namespace(scope));
        for &(_, missing, doubt) in self.tokens.missing_before(at) {
            let name = match missing {
                Missing::Function(name) if class == Some(name) => Kind::Constructor.symbol(),
                Missing::Function(name) if class.is_some() => name,
                Missing::Function(name) => {
                    self.left_out.overloads.insert(name, doubt);
                    name
                }
                Missing::Other(name) => {
                    self.left_out.fields.insert(scope, doubt);
                    name
                }
                Missing::Directive(name) => {
                    self.left_out.directives.push((scope, name, doubt));
                    continue;
                }
                Missing::Fragment => continue,
            };
            self.left_out.names.insert((scope, name), doubt);
        }
    }

    /// Takes note of a `using namespace` that is obeyed, if it is in doubt.
    pub(super) fn note_directive(&mut self, scope: Scope, target: Scope, at: Pos) {
        let doubted = self[target].name.zip(self.tokens.doubt_in(at..at + 2));
        self.left_out.directives.extend(doubted.map(|(name, doubt)| (scope, name, doubt)));
    }

    /// The doubt about what a name means in a scope.
    pub(crate) fn doubt_about(&self, scope: Scope, name: Symbol) -> Option<Pos> {
        if !self.tokens.has_doubts() {
            return None;
        }
        let is_in = |namespace| {
            let mut namesakes = (0..).zip(&self.scopes).filter(|(_, data)| data.name == Some(namespace));
            namesakes.any(|(index, _)| self.declared(Scope(index), name).iter().any(|&id| !self[id].is_built_in))
        };
        let directive = || self.left_out.directives.iter().find(|directive| directive.0 == scope && is_in(directive.1));
        self.left_out.names.get(&(scope, name)).copied().or_else(|| Some(directive()?.2))
    }
}
