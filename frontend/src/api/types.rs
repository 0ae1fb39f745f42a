//! The sets of element types that several computing calls take, and the rules that most of them share.

use vfjit_ir::Element::{self, *};

use super::Rule;

pub const INTEGERS: &[Element] = &[S8, U8, S16, U16, S32, U32, S64, U64];
pub const REALS: &[Element] = &[S8, U8, S16, U16, S32, U32, S64, U64, F16, Bf16, F32];
pub const FLOATS: &[Element] = &[F16, Bf16, F32];
pub const F16_OR_F32: &[Element] = &[F16, F32];
pub const SIGNED: &[Element] = &[S8, S16, S32, S64, F16, F32];
/// What `Muls` and `Div` take.
pub const SCALABLE: &[Element] = &[S16, U16, S32, U32, S64, U64, F16, F32, C32, C64];

pub const TYPED: Rule = Rule::ElementOf("T", "dst");
/// For a call whose destination and first source differ in type.
pub const SOURCE_TYPED: Rule = Rule::ElementOf("U", "a");
pub const ZEROING: Rule = Rule::OneOf("mode", &["ZEROING"]);
pub const MAY_MERGE: Rule = Rule::OneOf("mode", &["ZEROING", "MERGING"]);

/// The rules of a call that zeroes its inactive lanes, and takes these types.
pub const fn zeroing(types: &'static [Element]) -> [Rule; 3] {
    [TYPED, Rule::Types("dst", types), ZEROING]
}

/// The same, for a call whose scalar must also have one of these types.
pub const fn with_scalar(types: &'static [Element]) -> [Rule; 4] {
    [TYPED, Rule::Types("dst", types), Rule::Types("U", types), ZEROING]
}

pub const UNARY: &str = "template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class U>
    void (U& dst, U& a, MaskReg& mask)";
pub const BINARY: &str = "template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class U>
    void (U& dst, U& a, U& b, MaskReg& mask)";
pub const SCALAR: &str = "template <class T = DefaultType, class U, MaskMergeMode mode = MaskMergeMode::ZEROING,
    class S> void (S& dst, S& a, U scalar, MaskReg& mask)";
