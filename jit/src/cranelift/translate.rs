//! Control flow and scalar primitives as Cranelift IR.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8X16, I64};
use cranelift_codegen::ir::{self, AbiParam, BlockArg, InstBuilder, MemFlagsData, Signature, Type, Value};
use cranelift_codegen::isa::TargetIsa;
use cranelift_entity::SecondaryMap;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use rustc_hash::FxHashMap;
use vfjit_ir::{DivideOp, Element, IntOp, Width};

use crate::frame::{Frame, Services};
use crate::lir::{Block, Class, Node, Prim, Program, Terminator};

/// No access can trap, and none is known to be aligned.
pub(super) const MEMORY: MemFlagsData = MemFlagsData::new().with_notrap();

pub(super) struct Translator<'a> {
    pub program: &'a Program,
    pub builder: FunctionBuilder<'a>,
    /// A slice or a predicate has whichever vector type made it. A true lane of a predicate is all ones.
    pub values: SecondaryMap<Node, Option<Value>>,
    /// The constant slices that the current block has made.
    pub constants: FxHashMap<(ir::Constant, Type), Value>,
    pub has_pshufb: bool,
    pub is_x86: bool,
    blocks: SecondaryMap<Block, Option<ir::Block>>,
}

pub fn function(program: &Program, isa: &dyn TargetIsa) -> ir::Function {
    let mut signature = Signature::new(isa.default_call_conv());
    signature.params.extend(program.blocks[program.layout[0]].params.iter().map(|_| AbiParam::new(I64)));
    let mut function = ir::Function::with_name_signature(ir::UserFuncName::default(), signature);
    let mut context = FunctionBuilderContext::new();
    let builder = FunctionBuilder::new(&mut function, &mut context);
    let (values, constants, blocks) = Default::default();
    let mut translator = Translator {
        program,
        builder,
        values,
        constants,
        has_pshufb: isa.has_x86_pshufb_lowering(),
        is_x86: isa.triple().architecture == target_lexicon::Architecture::X86_64,
        blocks,
    };
    program.layout.iter().for_each(|&block| translator.declare(block));
    program.layout.iter().for_each(|&block| translator.block(block));
    translator.builder.seal_all_blocks();
    translator.builder.finalize(isa.frontend_config());
    function
}

pub(super) fn integer_type(width: Width) -> Type {
    Type::int(width.bits() as u16).expect("Cranelift has integers of every lane width")
}

impl Translator<'_> {
    pub fn scalar(&mut self, node: Node) -> Value {
        match self.program.constant(node) {
            Some(constant) => self.builder.ins().iconst(I64, constant),
            None => self.values[node].expect("operands come first"),
        }
    }

    /// The low bits of a scalar.
    pub fn narrowed(&mut self, node: Node, width: Width) -> Value {
        let value = self.scalar(node);
        if width == Width::B64 { value } else { self.builder.ins().ireduce(integer_type(width), value) }
    }

    /// A pointer as a value and a displacement.
    pub fn address(&mut self, pointer: Node, offset: i32) -> (Value, i32) {
        let (base, offset) = self.program.displaced(pointer, offset);
        (self.scalar(base), offset)
    }

    fn declare(&mut self, block: Block) {
        let created = *self.blocks[block].insert(self.builder.create_block());
        if self.program.blocks[block].is_cold {
            self.builder.set_cold_block(created);
        }
        for &param in &self.program.blocks[block].params {
            let ty = if self.program.prim(param).class() == Some(Class::Scalar) { I64 } else { I8X16 };
            self.values[param] = Some(self.builder.append_block_param(created, ty));
        }
    }

    fn target(&self, block: Block) -> ir::Block {
        self.blocks[block].expect("the block is reachable")
    }

    fn block(&mut self, block: Block) {
        let data = &self.program.blocks[block];
        self.builder.switch_to_block(self.target(block));
        self.constants.clear();
        for &node in &data.nodes {
            self.values[node] = self.node(node);
        }
        match data.terminator {
            Terminator::Jump(target, ref nodes) => {
                let argument = |&node: &Node| match self.program.prim(node).class() {
                    Some(Class::Scalar) => BlockArg::Value(self.scalar(node)),
                    _ => BlockArg::Value(self.slice(node, I8X16)),
                };
                let arguments: Vec<BlockArg> = nodes.iter().map(argument).collect();
                let target = self.target(target);
                self.builder.ins().jump(target, &arguments)
            }
            Terminator::Branch { condition, then, otherwise } => {
                let (condition, then, otherwise) =
                    (self.condition(condition), self.target(then), self.target(otherwise));
                self.builder.ins().brif(condition, then, &[], otherwise, &[])
            }
            Terminator::Return => self.builder.ins().return_(&[]),
        };
    }

    fn node(&mut self, node: Node) -> Option<Value> {
        let operands = self.program.operands(node);
        Some(match self.program.prim(node) {
            Prim::Int(op) => self.int(op, node),
            Prim::Divide(op) => {
                let (a, b) = (self.scalar(operands[0]), self.scalar(operands[1]));
                match op {
                    DivideOp::QuotientSigned => self.builder.ins().sdiv(a, b),
                    DivideOp::QuotientUnsigned => self.builder.ins().udiv(a, b),
                    DivideOp::RemainderSigned => self.builder.ins().srem(a, b),
                    DivideOp::RemainderUnsigned => self.builder.ins().urem(a, b),
                }
            }
            Prim::Wrap(element) => {
                let low = self.narrowed(operands[0], element.width());
                self.extended(element, low)
            }
            Prim::Choose => {
                let (a, b) = (self.scalar(operands[1]), self.scalar(operands[2]));
                let condition = self.condition(operands[0]);
                self.builder.ins().select(condition, a, b)
            }
            Prim::CountOnes => {
                let value = self.scalar(operands[0]);
                self.builder.ins().popcnt(value)
            }
            Prim::ReadOnly(element, offset) => self.load(element, operands[0], offset),
            Prim::LoadScalar(element, window) => self.load(element, operands[0], window.offset),
            Prim::StoreScalar(window) => {
                let value = self.narrowed(operands[1], Width::of_bytes(window.bytes.into()).expect("it is a scalar"));
                let (base, offset) = self.address(operands[0], window.offset);
                self.builder.ins().store(MEMORY, value, base, offset);
                return None;
            }
            Prim::Call => {
                let mut signature = Signature::new(self.builder.func.signature.call_conv);
                signature.params.push(AbiParam::new(I64));
                let (signature, frame) = (self.builder.import_signature(signature), self.scalar(operands[0]));
                let services = self.builder.ins().load(I64, MEMORY, frame, Frame::SERVICES as i32);
                let routine = self.builder.ins().load(I64, MEMORY, services, Services::ROUTINE as i32);
                self.builder.ins().call_indirect(signature, routine, &[frame]);
                return None;
            }
            prim => return self.vector_node(prim, operands),
        })
    }

    fn int(&mut self, op: IntOp, node: Node) -> Value {
        if comparison(op).is_some() {
            let truth = self.condition(node);
            return self.builder.ins().uextend(I64, truth);
        }
        let operands = self.program.operands(node);
        let a = self.scalar(operands[0]);
        if let (IntOp::Mul, Some(factor)) = (op, self.program.constant(operands[1]))
            && factor.count_ones() == 1
        {
            let count = self.builder.ins().iconst(I64, i64::from(factor.trailing_zeros()));
            return self.builder.ins().ishl(a, count);
        }
        let b = self.scalar(operands[1]);
        let ins = self.builder.ins();
        match op {
            IntOp::Add => ins.iadd(a, b),
            IntOp::Sub => ins.isub(a, b),
            IntOp::Mul => ins.imul(a, b),
            IntOp::And => ins.band(a, b),
            IntOp::Or => ins.bor(a, b),
            IntOp::Xor => ins.bxor(a, b),
            IntOp::Shl => ins.ishl(a, b),
            IntOp::ShrSigned => ins.sshr(a, b),
            IntOp::ShrUnsigned => ins.ushr(a, b),
            IntOp::Min => ins.smin(a, b),
            IntOp::Max => ins.smax(a, b),
            _ => unreachable!("`{op}` is no primitive"),
        }
    }

    /// A comparison is made again beside each branch on it, where Cranelift fuses the two.
    fn condition(&mut self, node: Node) -> Value {
        let (Prim::Int(op), &[a, b]) = (self.program.prim(node), self.program.operands(node)) else {
            return self.scalar(node);
        };
        let Some(code) = comparison(op) else { return self.scalar(node) };
        let (a, b) = (self.scalar(a), self.scalar(b));
        self.builder.ins().icmp(code, a, b)
    }

    fn load(&mut self, element: Element, pointer: Node, offset: i32) -> Value {
        let (base, offset) = self.address(pointer, offset);
        let low = self.builder.ins().load(integer_type(element.width()), MEMORY, base, offset);
        self.extended(element, low)
    }

    fn extended(&mut self, element: Element, low: Value) -> Value {
        match element.width() {
            Width::B64 => low,
            _ if element.is_signed() => self.builder.ins().sextend(I64, low),
            _ => self.builder.ins().uextend(I64, low),
        }
    }
}

fn comparison(op: IntOp) -> Option<IntCC> {
    Some(match op {
        IntOp::Eq => IntCC::Equal,
        IntOp::Ne => IntCC::NotEqual,
        IntOp::LtSigned => IntCC::SignedLessThan,
        IntOp::LeSigned => IntCC::SignedLessThanOrEqual,
        IntOp::LtUnsigned => IntCC::UnsignedLessThan,
        IntOp::LeUnsigned => IntCC::UnsignedLessThanOrEqual,
        _ => return None,
    })
}
