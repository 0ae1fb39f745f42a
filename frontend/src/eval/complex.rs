//! Complex scalars. One is a single value, with the real part's bits below the imaginary part's.

use vfjit_ir::{Element, IntOp};

use super::{Evaluator, Expr, Result, Ty, Val};
use crate::api::part_of;

impl Evaluator<'_> {
    /// The type of each part, if this type is complex.
    pub(super) fn complex_part(&self, ty: Ty) -> Option<Element> {
        self.types.element(ty).and_then(part_of)
    }

    /// The number that has these parts.
    pub(super) fn complex(&mut self, part: Element, real: Expr, imaginary: Expr) -> Result<Val> {
        let mut bits = |given| self.convert(given, Ty::number(part)).and_then(|converted| self.read(converted));
        let (real, imaginary) = (bits(real)?, bits(imaginary)?);
        let raised = self.int(IntOp::Shl, imaginary, Val::Known(part.width().bits().into()))?;
        self.int(IntOp::Or, real, raised)
    }

    /// Parses the name of a part, and gives its value.
    pub(super) fn complex_member(&mut self, number: Expr, part: Element) -> Result<Expr> {
        let offset = match self.text(self.token().symbol) {
            "real" => 0,
            "imag" => part.width().bits(),
            _ => return Err(self.expected("`real` or `imag`")),
        };
        self.bump();
        if matches!(self.kind().text(), "=" | "+=" | "-=" | "*=" | "/=") {
            return Err(self.unsupported("changing one part of a complex number"));
        }
        let whole = self.read(number)?;
        let lowered = self.int(IntOp::ShrUnsigned, whole, Val::Known(offset.into()))?;
        Ok(Expr::value(Ty::number(part), self.wrap(lowered, part)?))
    }
}
