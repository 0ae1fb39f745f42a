//! Builds a program from structured control flow.
//!
//! A pure node is shared with an equal one that is still in scope, and is placed before the outermost loop that it
//! does not depend on. Within a block, memory is ordered by *segments*: nodes may change places inside one, and
//! never leave it.

use std::rc::Rc;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use vfjit_ir::{Element, IntOp, Width};

use super::facts::Facts;
use super::halves::{Plan, Planner};
use super::lanes::Notes;
use super::{
    Access, Block, BlockData, Class, Literal, Node, NodeData, Prim, Program, Shuffle, ShuffleId, Terminator, Traits,
    Window, schedule,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Segment(u32);
entity_impl!(Segment);

pub(super) struct SegmentData {
    pub block: Block,
    /// Each with the [part](Builder::part) of a register that it was made for.
    pub nodes: Vec<(u8, Node)>,
}

/// Names accesses of one segment that are either at the same address or apart. All others in it are apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Twin(pub usize);

/// What a pointer points into. No store to one changes the other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Memory {
    Ub(Option<Twin>),
    /// Or anything else that the routine may write, such as GM and local memory.
    Frame,
}

pub(super) struct AccessData {
    pointer: Node,
    scope: Scope,
    pub memory: Memory,
    /// The memory's [version](Builder::versions) at the access.
    version: u32,
}

impl AccessData {
    pub fn twin(&self) -> Option<Twin> {
        if let Memory::Ub(twin) = self.memory { twin } else { None }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Likelihood {
    Common,
    Rare,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ScopeKind {
    Block,
    Loop,
    /// `otherwise` runs when the condition fails.
    If {
        otherwise: Block,
        likelihood: Likelihood,
    },
}

/// An open construct, and the segment of it that takes new nodes.
#[derive(Clone, Copy)]
struct Scope {
    kind: ScopeKind,
    home: Home,
    segment: Segment,
}

/// Identifies a scope even after it has closed.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Home {
    depth: u32,
    serial: u32,
}

type LoadSizes = SmallVec<[Option<u8>; 2]>;

pub struct Builder {
    pub traits: Traits,
    /// The offset in a register of the bytes being worked on. The scheduler keeps the work on each part together.
    pub part: u8,
    program: Program,
    segments: PrimaryMap<Segment, SegmentData>,
    accesses: PrimaryMap<Access, AccessData>,
    scopes: Vec<Scope>,
    serials: u32,
    /// For UB and for the frame, a number that changes wherever the memory may have.
    versions: [u32; 2],
    /// Whether the current block has its terminator.
    is_terminated: bool,
    homes: SecondaryMap<Node, Home>,
    facts: SecondaryMap<Node, Facts>,
    pub(super) notes: Notes,
    numbered: FxHashMap<NodeData, Node>,
    literals: FxHashMap<Box<[u8]>, Literal>,
    shuffles: FxHashMap<Shuffle, ShuffleId>,
    /// How each shuffle is cut up, for sources that are loads of some sizes.
    plans: FxHashMap<(Shuffle, LoadSizes), Rc<Plan>>,
}

impl Builder {
    /// Starts a function of `N` scalars, and gives them.
    pub fn new<const N: usize>(traits: Traits) -> (Builder, [Node; N]) {
        let mut program = Program::default();
        let entry = program.blocks.push(BlockData::default());
        program.layout.push(entry);
        let mut segments = PrimaryMap::new();
        let segment = segments.push(SegmentData { block: entry, nodes: Vec::new() });
        let mut builder = Builder {
            traits,
            part: 0,
            program,
            segments,
            accesses: PrimaryMap::new(),
            scopes: vec![Scope { kind: ScopeKind::Block, home: Home::default(), segment }],
            serials: 0,
            versions: [0; 2],
            is_terminated: false,
            homes: SecondaryMap::new(),
            facts: SecondaryMap::new(),
            notes: Notes::default(),
            numbered: FxHashMap::default(),
            literals: FxHashMap::default(),
            shuffles: FxHashMap::default(),
            plans: FxHashMap::default(),
        };
        let params = builder.add_params(entry, [Class::Scalar; N]);
        (builder, std::array::from_fn(|index| params[index]))
    }

    pub fn finish(mut self) -> Program {
        schedule::run(&mut self.program, self.segments, &self.accesses, &self.traits);
        super::sink::run(&mut self.program);
        super::park::run(&mut self.program, self.traits.slice_bytes);
        self.program
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    pub fn constant(&self, node: Node) -> Option<i64> {
        self.program.constant(node)
    }

    pub fn facts(&self, node: Node) -> Facts {
        self.facts[node]
    }

    pub fn class(&self, node: Node) -> Class {
        self.program.prim(node).class().expect("the node gives a value")
    }

    pub fn scalar(&mut self, constant: i64) -> Node {
        let data = NodeData { prim: Prim::Const(constant), operands: SmallVec::new() };
        self.numbered.get(&data).copied().unwrap_or_else(|| self.define(data, Home::default()))
    }

    pub fn literal(&mut self, bytes: &[u8]) -> Node {
        let known = self.literals.get(bytes).copied();
        let literal = known.unwrap_or_else(|| {
            let literal = self.program.literals.push(bytes.into());
            self.literals.insert(bytes.into(), literal);
            literal
        });
        self.pure(Prim::Literal(literal), &[])
    }

    pub fn shuffle(&mut self, shuffle: Shuffle, sources: &[Node]) -> Node {
        let (Some(has), size) = (self.traits.has_shuffle, self.traits.slice_bytes) else {
            return self.one_shuffle(shuffle, sources);
        };
        let narrow_load = |&source: &Node| match self.program.prim(source) {
            Prim::Load(window) if usize::from(window.bytes) < size => Some(window.bytes),
            _ => None,
        };
        let entry = self.plans.entry((shuffle, sources.iter().map(narrow_load).collect()));
        let plan = entry.or_insert_with_key(|(shuffle, loaded)| Planner { size, has }.plan(shuffle, loaded).into());
        plan.clone().build(self, sources)
    }

    /// A shuffle that the target has.
    pub(super) fn one_shuffle(&mut self, shuffle: Shuffle, sources: &[Node]) -> Node {
        let id = *self.shuffles.entry(shuffle).or_insert_with_key(|key| self.program.shuffles.push(key.clone()));
        self.pure(Prim::Shuffle(id), sources)
    }

    pub fn is_rare(&self) -> bool {
        self.scopes.iter().any(|scope| matches!(scope.kind, ScopeKind::If { likelihood: Likelihood::Rare, .. }))
    }

    pub fn is_in_loop(&self) -> bool {
        self.scopes.iter().any(|scope| scope.kind == ScopeKind::Loop)
    }

    /// Whether work on a node would be hoisted out of a loop.
    pub fn is_invariant(&self, node: Node) -> bool {
        self.scopes[self.homes[node].depth as usize + 1..].iter().any(|scope| scope.kind == ScopeKind::Loop)
    }

    pub fn literal_bytes(&self, node: Node) -> Option<&[u8]> {
        let Prim::Literal(literal) = self.program.prim(node) else { return None };
        Some(&self.program.literals[literal])
    }

    pub fn pure(&mut self, prim: Prim, operands: &[Node]) -> Node {
        let needed = operands.iter().map(|&operand| self.homes[operand].depth as usize).max().unwrap_or(0);
        let mut scope = self.scope();
        for (inner, outer) in self.scopes[needed + 1..].iter().rev().zip(self.scopes.iter().rev().skip(1)) {
            match inner.kind {
                ScopeKind::If { likelihood: Likelihood::Rare, .. } => break,
                ScopeKind::Loop => scope = *outer,
                _ => {}
            }
        }
        self.shared(NodeData { prim, operands: operands.into() }, scope)
    }

    /// Notes a pointer at this point in the order of memory.
    pub fn access(&mut self, pointer: Node, memory: Memory) -> Access {
        let version = *self.version(memory);
        self.accesses.push(AccessData { pointer, scope: self.scope(), memory, version })
    }

    /// A load, made at any later time, of memory as it was at the access. It runs as late as that allows.
    pub fn load(&mut self, prim: Prim) -> Node {
        let AccessData { pointer, scope, memory, version } = self.accesses[prim.window().expect("it is a load").access];
        let scope = if *self.version(memory) == version { self.scope() } else { scope };
        self.shared(NodeData { prim, operands: SmallVec::from_slice(&[pointer]) }, scope)
    }

    /// A store. It passes no load or store of another segment.
    pub fn store(&mut self, prim: Prim, operands: &[Node]) {
        let AccessData { pointer, memory, .. } = self.accesses[prim.window().expect("it is a store").access];
        self.forget(memory);
        self.effect(NodeData { prim, operands: [pointer].iter().chain(operands).copied().collect() });
    }

    /// Reads an integer at an offset from a pointer, here.
    pub fn load_scalar(&mut self, element: Element, memory: Memory, pointer: Node, offset: usize) -> Node {
        let window =
            Window { access: self.access(pointer, memory), offset: offset as i32, bytes: element.bytes() as u8 };
        self.load(Prim::LoadScalar(element, window))
    }

    /// Writes the low bytes of a scalar at an offset from a pointer, after all earlier loads and stores.
    pub fn store_scalar(&mut self, width: Width, memory: Memory, pointer: Node, offset: usize, value: Node) {
        self.fence();
        let window = Window { access: self.access(pointer, memory), offset: offset as i32, bytes: width.bytes() as u8 };
        self.store(Prim::StoreScalar(window), &[value]);
    }

    /// Notes that a memory may change here.
    pub fn forget(&mut self, memory: Memory) {
        *self.version(memory) += 1;
    }

    /// The routine may write the frame.
    pub fn call(&mut self, frame: Node) {
        self.fence();
        self.forget(Memory::Frame);
        self.effect(NodeData { prim: Prim::Call, operands: SmallVec::from_slice(&[frame]) });
        self.fence();
    }

    /// Orders all later loads and stores after all earlier ones.
    pub fn fence(&mut self) {
        self.start_segment(self.block());
    }

    /// Opens code that runs if `condition` is not 0.
    pub fn begin_if(&mut self, condition: Node, likelihood: Likelihood) {
        let [then, otherwise] = [(); 2].map(|()| self.new_block());
        self.terminate(match self.constant(condition) {
            None => Terminator::Branch { condition, then, otherwise },
            Some(0) => Terminator::Jump(otherwise, Vec::new()),
            Some(_) => Terminator::Jump(then, Vec::new()),
        });
        self.open(ScopeKind::If { otherwise, likelihood });
        self.enter(then);
    }

    pub fn end_if(&mut self) {
        let ScopeKind::If { otherwise, .. } = self.close() else { unreachable!("no `if` is open") };
        if self.is_terminated {
            return self.enter(otherwise);
        }
        let join = self.new_block();
        self.jump(join, Vec::new());
        self.enter(otherwise);
        self.jump(join, Vec::new());
        self.enter(join);
    }

    /// Opens code that a jump to the returned block leaves.
    pub fn begin_block(&mut self) -> Block {
        let (block, after) = (self.block(), self.new_block());
        self.open(ScopeKind::Block);
        self.start_segment(block);
        after
    }

    /// Goes on at `after`, and gives the values that the jumps to it passed. Every path has ended in a jump.
    pub fn end_block(&mut self, after: Block, classes: impl IntoIterator<Item = Class>) -> Vec<Node> {
        self.close();
        self.enter(after);
        self.add_params(after, classes)
    }

    /// Opens code that a jump to the returned block repeats. Also gives the values that it carries.
    pub fn begin_loop(&mut self, initial: Vec<Node>) -> (Block, Vec<Node>) {
        let header = self.new_block();
        self.program.blocks[header].is_loop_header = true;
        let classes: Vec<Class> = initial.iter().map(|&node| self.class(node)).collect();
        self.versions = self.versions.map(|version| version + 1);
        self.jump(header, initial);
        self.open(ScopeKind::Loop);
        self.enter(header);
        (header, self.add_params(header, classes))
    }

    /// A path that has not ended in a jump goes on after the loop. It may pass the loop's values to a jump.
    pub fn end_loop(&mut self) {
        let block = self.block();
        self.close();
        self.start_segment(block);
    }

    /// Runs `body` on pointers that move by `steps`, once and then until the last has reached `end`.
    pub fn sweep(&mut self, starts: [Node; 2], steps: [i64; 2], end: Node, body: impl FnOnce(&mut Builder, &[Node])) {
        let (header, pointers) = self.begin_loop(starts.to_vec());
        body(self, &pointers);
        self.fence();
        let next: Vec<Node> = pointers.iter().zip(steps).map(|(&pointer, step)| self.add(pointer, step)).collect();
        let goes_on = self.int(IntOp::LtUnsigned, next[1], end);
        self.begin_if(goes_on, Likelihood::Common);
        self.jump(header, next);
        self.end_if();
        self.end_loop();
    }

    pub fn jump(&mut self, target: Block, values: Vec<Node>) {
        self.terminate(Terminator::Jump(target, values));
    }

    pub fn return_(&mut self) {
        self.terminate(Terminator::Return);
    }

    fn terminate(&mut self, terminator: Terminator) {
        let block = self.program.layout.last().expect("there is an entry block");
        self.program.blocks[*block].terminator = terminator;
        self.is_terminated = true;
    }

    fn version(&mut self, memory: Memory) -> &mut u32 {
        &mut self.versions[usize::from(memory == Memory::Frame)]
    }

    fn scope(&self) -> Scope {
        *self.scopes.last().expect("the function's scope stays open")
    }

    fn block(&self) -> Block {
        self.segments[self.scope().segment].block
    }

    fn open(&mut self, kind: ScopeKind) {
        self.serials += 1;
        let home = Home { depth: self.scopes.len() as u32, serial: self.serials };
        self.scopes.push(Scope { kind, home, segment: self.scope().segment });
    }

    fn close(&mut self) -> ScopeKind {
        self.scopes.pop().expect("a scope is open").kind
    }

    fn new_block(&mut self) -> Block {
        self.program.blocks.push(BlockData::default())
    }

    fn enter(&mut self, block: Block) {
        let is_cold = self.is_rare();
        let loops = self.scopes.windows(2).filter(|pair| pair[1].kind == ScopeKind::Loop);
        let mut entries = loops.map(|pair| self.segments[pair[0].segment].block);
        self.program.blocks[block].is_cold = is_cold;
        self.program.blocks[block].preheader = entries.clone().next().filter(|_| !is_cold);
        self.program.blocks[block].loop_entry = entries.next_back();
        self.program.layout.push(block);
        self.is_terminated = false;
        self.start_segment(block);
    }

    fn start_segment(&mut self, block: Block) {
        let segment = self.segments.push(SegmentData { block, nodes: Vec::new() });
        self.scopes.last_mut().expect("the function's scope stays open").segment = segment;
    }

    fn add_params(&mut self, block: Block, classes: impl IntoIterator<Item = Class>) -> Vec<Node> {
        for class in classes {
            let param = self.program.nodes.push(NodeData { prim: Prim::Param(class), operands: SmallVec::new() });
            self.homes[param] = self.scope().home;
            self.program.blocks[block].params.push(param);
        }
        self.program.blocks[block].params.clone()
    }

    fn shared(&mut self, data: NodeData, scope: Scope) -> Node {
        let is_open = |home: Home| self.scopes.get(home.depth as usize).is_some_and(|scope| scope.home == home);
        if let Some(&node) = self.numbered.get(&data).filter(|&&node| is_open(self.homes[node])) {
            return node;
        }
        let node = self.define(data, scope.home);
        self.segments[scope.segment].nodes.push((self.part, node));
        node
    }

    fn define(&mut self, data: NodeData, home: Home) -> Node {
        let node = self.program.nodes.push(data.clone());
        self.homes[node] = home;
        if data.prim.class() == Some(Class::Scalar) {
            let operands: SmallVec<[Facts; 3]> = data.operands.iter().map(|&operand| self.facts[operand]).collect();
            self.facts[node] = Facts::of(data.prim, &operands);
        }
        self.numbered.insert(data, node);
        node
    }

    fn effect(&mut self, data: NodeData) {
        let (node, segment) = (self.program.nodes.push(data), self.scope().segment);
        self.segments[segment].nodes.push((self.part, node));
    }
}
