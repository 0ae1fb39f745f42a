//! Types and functions as an error shows them.

use super::Sema;
use crate::cxx::tree::FunctionId;
use crate::cxx::types::{Entity, Length, Shape, TWINS, Ty};
use crate::cxx::value::{Val, Value};
use crate::lex::Kind;

/// How many levels of template arguments are shown.
const DEPTH: usize = 4;

impl Sema<'_> {
    pub fn show(&self, ty: Ty) -> String {
        self.show_to_depth(Entity::Type(ty), DEPTH)
    }

    /// A function with its class and its template arguments.
    pub fn show_function(&self, function: FunctionId) -> String {
        let function = &self.functions[function];
        let decl = &self.unit[function.of.decl];
        let class = function.class.and_then(|ty| self.types.class(ty));
        let class_name = class.map_or("", |class| self.text(self.unit[self.types.classes[class].decl].name));
        let name = match decl.name {
            name if name == Kind::Constructor.symbol() => class_name.to_owned(),
            name if name == Kind::Destructor.symbol() => format!("~{class_name}"),
            name => self.text(name).to_owned(),
        };
        let owner = function.class.map_or(String::new(), |class| self.show(class) + "::");
        format!("{owner}{name}{}", self.show_arguments(&self.types[function.arguments]))
    }

    /// `<a, b>`, or nothing for no arguments.
    pub(super) fn show_arguments(&self, arguments: &[Entity]) -> String {
        self.show_angles(arguments, DEPTH)
    }

    /// `file:line:column` of a token, after a preposition, if it is in a file.
    pub fn whereabouts(&self, preposition: &str, at: crate::unit::Pos) -> String {
        let token = self.tokens()[at];
        let path = token.origin.file().map(|file| &self.unit.sources.files[file].path);
        path.map_or(String::new(), |path| format!("{preposition} {path}:{}:{}", token.line, token.column))
    }

    fn show_angles(&self, arguments: &[Entity], depth: usize) -> String {
        if arguments.is_empty() { String::new() } else { format!("<{}>", self.show_list(arguments, depth)) }
    }

    fn show_list(&self, entities: &[Entity], depth: usize) -> String {
        entities.iter().take(12).map(|&entity| self.show_to_depth(entity, depth)).collect::<Vec<_>>().join(", ")
    }

    fn show_to_depth(&self, entity: Entity, depth: usize) -> String {
        let ty = match entity {
            Entity::Type(ty) if depth > 0 => ty,
            Entity::Pack(pack) => return self.show_list(&self.types[pack], depth),
            Entity::Template(decl, _) => return self.text(self.unit[decl].name).to_owned(),
            Entity::Value(expr) if let Some(value) = self.literal_value(expr) => {
                return self.show_to_depth(Entity::Constant(expr.ty, value), depth);
            }
            Entity::Constant(ty, Value::Scalar(Val::Known(value))) => {
                return match self.enumerator_name(ty, value) {
                    Some(name) => name.to_owned(),
                    None if ty.is_like(Ty::BOOL) => (value != 0).to_string(),
                    None => value.to_string(),
                };
            }
            _ => return "...".to_owned(),
        };
        let inner = |ty| self.show_to_depth(Entity::Type(ty), depth - 1);
        let name = match self.types[ty] {
            Shape::Void => "void".to_owned(),
            Shape::Null => "nullptr_t".to_owned(),
            Shape::Auto | Shape::DecltypeAuto | Shape::Hole(_) | Shape::Applied(..) | Shape::Opaque(_) => {
                "auto".to_owned()
            }
            Shape::Untyped => "{...}".to_owned(),
            Shape::Vector | Shape::Mask | Shape::Offset => crate::prelude::primitive_name(ty).to_owned(),
            Shape::Number(element) => element.c_name().to_owned(),
            Shape::Twin(index) => TWINS[index].0.to_owned(),
            Shape::Enum(index) => self.text(self.unit[self.types.enums[index].decl].name).to_owned(),
            Shape::Class(index) if self.types.classes[index].closure.is_some() => "lambda".to_owned(),
            Shape::Class(index) => {
                let class = &self.types.classes[index];
                let arguments = &self.types[class.arguments];
                let is_address = |argument: &&Entity| matches!(argument, Entity::Constant(_, Value::Pointer(_)));
                let shown = arguments.len() - arguments.iter().rev().take_while(is_address).count();
                self.text(self.unit[class.decl].name).to_owned() + &self.show_angles(&arguments[..shown], depth - 1)
            }
            Shape::Pointer(to) => return inner(to) + if ty.is_const() { "* const" } else { "*" },
            Shape::Reference { to, is_rvalue } => return inner(to) + if is_rvalue { "&&" } else { "&" },
            Shape::Array(element, Length::Of(length)) => format!("{}[{length}]", inner(element)),
            Shape::Array(element, _) => inner(element) + "[]",
            Shape::Function { returns, params, .. } => {
                format!("{}({})", inner(returns), self.show_list(&self.types[params], depth - 1))
            }
            Shape::MemberPointer(class, member) => format!("{} {}::*", inner(member), inner(class)),
        };
        let qualifiers =
            [(Ty::CONST, "const "), (Ty::VOLATILE, "volatile "), (Ty::UB, "__ubuf__ "), (Ty::GM, "__gm__ ")];
        qualifiers.iter().filter(|(bit, _)| ty.qualifiers & bit != 0).map(|(_, text)| *text).collect::<String>() + &name
    }
}
