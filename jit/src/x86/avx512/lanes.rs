//! Lane-wise primitives as AVX-512 instructions, with a select merged into the one that feeds it.

use iced_x86::Code::{self, *};
use iced_x86::Register::{K0, YMM0, ZMM0};
use iced_x86::RoundingControl;
use regalloc2::VReg;
use vfjit_ir::{Element, Relation, Rounding, Width};

use super::Avx512;
use super::codes;
use crate::lir::{Condition, LaneOp, Node, Prim};
use crate::x86::machine::Arg::{self, Def, Imm8, Modify, Use};
use crate::x86::machine::{Args, PREDICATE, float_relation, holding, rounding_control};
use crate::x86::select::Selector;

/// For `vfixupimm`: either kind of NaN keeps the destination, and every other class takes the source.
const NAN_KEEPS_DESTINATION: u32 = 0x1111_1100;
/// Likewise: +infinity keeps the destination, and either kind of NaN gives 0.
const INFINITY_KEEPS_DESTINATION: u32 = 0x1101_1188;

/// An instruction, less its destination.
struct Form {
    code: Code,
    /// The operand that the destination holds beforehand.
    overwrites: Option<Node>,
    sources: Args,
}

impl Selector<'_, Avx512> {
    pub(super) fn lanes(&mut self, op: LaneOp, element: Element, operands: &[Node], to: VReg) {
        if let LaneOp::ToHalf(rounding) = op {
            let args = [Def(to, YMM0), self.slice(operands[0]), rounding_control(rounding)];
            return self.emit(EVEX_Vcvtps2ph_ymmm256_k1z_zmm_imm8_sae, args);
        }
        if matches!(op, LaneOp::ToBf16 | LaneOp::FromLong(_)) {
            let args = [Def(to, YMM0), self.slice(operands[0])];
            return self.emit(codes::lane_op(op, element), args.into_iter().chain(embedded_rounding(op)));
        }
        let form = self.fused_form(op, element, operands);
        self.emit_form(form, to, None);
    }

    pub(super) fn select(&mut self, lane: Width, operands: &[Node], to: VReg) {
        let &[predicate, active, inactive] = operands else { unreachable!("a select has three operands") };
        // Only false lanes can be zeroed, so a comparison that picks the zeros is made the other way round.
        let opposite = (self.is_zero(active) && !self.is_zero(inactive)).then(|| self.opposite(predicate)).flatten();
        let (active, inactive) = if opposite.is_some() { (inactive, active) } else { (active, inactive) };
        let zeroes = self.is_zero(inactive);
        let form = match self.program.prim(active) {
            Prim::Lanes(op, element) if takes_mask(op, element, lane, zeroes) && self.can_absorb(active) => {
                let operands = self.program.operands(active);
                match zeroes {
                    true => self.fused_form(op, element, operands),
                    false => Form { overwrites: Some(inactive), ..self.form(op, element, operands) },
                }
            }
            _ if zeroes => {
                let sources = Args::from_iter([self.slice_or_memory(active, 64)]);
                Form { code: codes::MOVES[lane as usize], overwrites: None, sources }
            }
            _ => {
                let sources = Args::from_iter([self.slice(inactive), self.slice_or_memory(active, 64)]);
                Form { code: codes::BLENDS[lane as usize], overwrites: None, sources }
            }
        };
        let mask = Arg::Mask { predicate: opposite.unwrap_or_else(|| self.register(predicate)), zeroes };
        self.emit_form(form, to, Some(mask));
    }

    pub(super) fn compare_lanes(&mut self, condition: Condition, element: Element, operands: &[Node], result: VReg) {
        let (a, b, width) = (operands[0], operands[1], element.width() as usize);
        if let (Condition::Holds(Relation::Eq), Prim::Lanes(LaneOp::And, _)) = (condition, self.program.prim(a))
            && element.is_integer()
            && self.is_zero(b)
            && self.can_absorb(a)
        {
            let bits = self.program.operands(a);
            let args = [Def(result, K0), self.slice(bits[0]), self.slice_or_memory(bits[1], 64)];
            return self.emit(codes::TESTS_FOR_NONE[width], args);
        }
        let of_integers = match condition {
            Condition::Holds(Relation::Ge) => 5,
            Condition::Holds(Relation::Gt) => 6,
            _ => float_relation(condition),
        };
        let (code, relation) = match element {
            Element::F32 => (EVEX_Vcmpps_kr_k1_zmm_zmmm512b32_imm8_sae, float_relation(condition)),
            _ if element.is_signed() => (codes::SIGNED_COMPARES[width], of_integers),
            _ => (codes::UNSIGNED_COMPARES[width], of_integers),
        };
        let args = [Def(result, K0), self.slice(a), self.slice_or_memory(b, 64), Imm8(relation)];
        self.emit(code, args);
    }

    fn opposite(&mut self, predicate: Node) -> Option<VReg> {
        const NOT_LESS: u8 = 5;
        let is_less = self.program.prim(predicate) == Prim::Compare(Condition::Holds(Relation::Lt), Element::F32);
        let &[a, b] = (is_less && self.can_absorb(predicate)).then(|| self.program.operands(predicate))? else {
            return None;
        };
        let result = self.temporary(PREDICATE);
        let args = [Def(result, K0), self.slice(a), self.slice_or_memory(b, 64), Imm8(NOT_LESS)];
        self.emit(EVEX_Vcmpps_kr_k1_zmm_zmmm512b32_imm8_sae, args);
        Some(result)
    }

    fn emit_form(&mut self, form: Form, to: VReg, mask: Option<Arg>) {
        let destination =
            form.overwrites.map_or(Def(to, ZMM0), |node| Modify { from: self.register(node), to, size: ZMM0 });
        self.emit(form.code, [destination].into_iter().chain(form.sources).chain(mask));
    }

    /// Whether an operand had best be the one that may be memory.
    fn prefers_memory(&self, node: Node) -> bool {
        matches!(self.program.prim(node), Prim::Load(_)) && self.can_absorb(node)
    }

    /// For a destination that need not hold anything beforehand.
    fn fused_form(&mut self, op: LaneOp, element: Element, operands: &[Node]) -> Form {
        self.fused_logic(op, operands).unwrap_or_else(|| self.form(op, element, operands))
    }

    fn form(&mut self, op: LaneOp, element: Element, operands: &[Node]) -> Form {
        if let Some(form) = self.sign_extension(op, element, operands[0]) {
            return form;
        }
        let commutes = matches!(op, LaneOp::And | LaneOp::Or | LaneOp::Xor | LaneOp::Add | LaneOp::Mul);
        let mut overwrites = None;
        let mut sources = match (op, operands) {
            (LaneOp::Fma | LaneOp::FmaRounded(_), &[a, b, c]) => return self.fma(op, [a, b, c]),
            (LaneOp::ReplaceNan | LaneOp::ReplaceInfinity, &[replacement, value]) => {
                overwrites = Some(replacement);
                let table = if op == LaneOp::ReplaceNan { NAN_KEEPS_DESTINATION } else { INFINITY_KEEPS_DESTINATION };
                let table = [table.to_le_bytes(); 16];
                Args::from_iter([self.slice(value), self.constant_operand(table.as_flattened(), ZMM0)])
            }
            (LaneOp::FromHalf | LaneOp::ToLong(_), &[a]) => self.last_source(op, a, 32),
            (_, &[a]) => self.last_source(op, a, 64),
            (_, &[a, b]) => {
                let (a, b) = if commutes && self.prefers_memory(a) { (b, a) } else { (a, b) };
                Args::from_iter([self.slice(a), self.slice_or_memory(b, 64)])
            }
            _ => unreachable!("{op:?} takes other operands"),
        };
        sources.extend(match op {
            LaneOp::ShlBy(count) | LaneOp::ShrBy(count) => Some(Imm8(count)),
            LaneOp::Round(rounding) => Some(rounding_control(rounding)),
            LaneOp::ReplaceNan | LaneOp::ReplaceInfinity => Some(Imm8(0)),
            // From 1 up to 2, with no sign, and NaN below zero.
            LaneOp::Mantissa => Some(Imm8(0b1100)),
            // The low bits pick the minimum or the maximum, and the next say that it keeps its own sign.
            LaneOp::SignedZeroMin => Some(Imm8(0b0100)),
            LaneOp::SignedZeroMax => Some(Imm8(0b0101)),
            _ => None,
        });
        Form { code: codes::lane_op(op, element), overwrites, sources }
    }

    /// The one that may be memory, unless the op has a rounding of its own. That then follows it.
    fn last_source(&mut self, op: LaneOp, node: Node, bytes: usize) -> Args {
        match embedded_rounding(op) {
            Some(rounding) => Args::from_iter([Use(self.register(node), holding(bytes)), rounding]),
            None => Args::from_iter([self.slice_or_memory(node, bytes)]),
        }
    }

    /// An arithmetic shift of lanes that a shuffle has put narrower ones at the top of.
    fn sign_extension(&mut self, op: LaneOp, element: Element, operand: Node) -> Option<Form> {
        let (LaneOp::ShrBy(count), Prim::Shuffle(id), &[source]) =
            (op, self.program.prim(operand), self.program.operands(operand))
        else {
            return None;
        };
        let (to, spare) = (element.bytes(), usize::from(count / 8));
        let code = match (element, count) {
            (Element::S16, 8) => EVEX_Vpmovsxbw_zmm_k1z_ymmm256,
            (Element::S32, 24) => EVEX_Vpmovsxbd_zmm_k1z_xmmm128,
            (Element::S32, 16) => EVEX_Vpmovsxwd_zmm_k1z_ymmm256,
            (Element::S64, 32) => EVEX_Vpmovsxdq_zmm_k1z_ymmm256,
            _ => return None,
        };
        let raises = self.program.shuffles[id].fits(|at| Some(at / to * (to - spare) + (at % to).checked_sub(spare)?));
        (raises && self.can_absorb(operand)).then(|| Form {
            code,
            overwrites: None,
            sources: Args::from_iter([self.slice_or_memory(source, 64 / to * (to - spare))]),
        })
    }

    /// Two bitwise ops as one `vpternlog`, if it can overwrite an operand that nothing else needs.
    fn fused_logic(&mut self, outer: LaneOp, operands: &[Node]) -> Option<Form> {
        /// The truth table of each of its operands.
        const TABLES: [u8; 3] = [0xF0, 0xCC, 0xAA];
        let outer = bitwise(outer)?;
        let (inner, mut nodes) = [[0, 1], [1, 0]].into_iter().find_map(|[own, other]| {
            let Prim::Lanes(op, _) = self.program.prim(operands[own]) else { return None };
            let inner = bitwise(op).filter(|_| self.can_absorb(operands[own]))?;
            let parts = self.program.operands(operands[own]);
            Some((inner, [parts[0], parts[1], operands[other]]))
        })?;
        let (spare, mut tables) = (nodes.iter().position(|&node| self.is_last_use(node))?, TABLES);
        nodes.swap(0, spare);
        tables.swap(0, spare);
        let table = outer(inner(tables[0], tables[1]), tables[2]);
        let sources = Args::from_iter([self.slice(nodes[1]), self.slice_or_memory(nodes[2], 64), Imm8(table)]);
        Some(Form { code: EVEX_Vpternlogd_zmm_k1z_zmm_zmmm512b32_imm8, overwrites: Some(nodes[0]), sources })
    }

    /// Overwrites an operand that nothing else needs, if there is one.
    fn fma(&mut self, op: LaneOp, [a, b, c]: [Node; 3]) -> Form {
        let (a, b) = if self.is_last_use(a) || !self.is_last_use(b) { (a, b) } else { (b, a) };
        let (code, overwritten, held, last) =
            match self.is_last_use(a) && !self.prefers_memory(a) || !self.is_last_use(c) {
                true => (EVEX_Vfmadd213ps_zmm_k1z_zmm_zmmm512b32_er, a, b, c),
                false => (EVEX_Vfmadd231ps_zmm_k1z_zmm_zmmm512b32_er, c, b, a),
            };
        let sources = [self.slice(held)].into_iter().chain(self.last_source(op, last, 64)).collect();
        Form { code, overwrites: Some(overwritten), sources }
    }
}

fn bitwise(op: LaneOp) -> Option<fn(u8, u8) -> u8> {
    match op {
        LaneOp::And => Some(|a, b| a & b),
        LaneOp::Or => Some(|a, b| a | b),
        LaneOp::Xor => Some(|a, b| a ^ b),
        _ => None,
    }
}

/// Whether the op's instruction can do the work of a select of this lane width.
fn takes_mask(op: LaneOp, element: Element, lane: Width, zeroes: bool) -> bool {
    match op {
        LaneOp::ToHalf(_) | LaneOp::ToBf16 | LaneOp::FromLong(_) => false,
        LaneOp::And | LaneOp::Or | LaneOp::Xor => lane == Width::B32,
        LaneOp::Fma | LaneOp::FmaRounded(_) | LaneOp::ReplaceNan | LaneOp::ReplaceInfinity => {
            zeroes && lane == element.width()
        }
        _ => lane == element.width(),
    }
}

fn embedded_rounding(op: LaneOp) -> Option<Arg> {
    use LaneOp::{FmaRounded, FromIntRounded, FromLong, ToIntRounded, ToLong};
    let (FmaRounded(rounding)
    | FromIntRounded(rounding)
    | ToIntRounded(rounding)
    | FromLong(rounding)
    | ToLong(rounding)) = op
    else {
        return None;
    };
    Some(Arg::Rounding(match rounding {
        Rounding::Even => return None,
        Rounding::Floor => RoundingControl::RoundDown,
        Rounding::Ceil => RoundingControl::RoundUp,
        Rounding::Trunc => RoundingControl::RoundTowardZero,
        _ => unreachable!("x86 does not round to `{rounding}`"),
    }))
}
