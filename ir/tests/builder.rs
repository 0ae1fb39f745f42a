//! Random programs with variables, exits and nested constructs: the builder's SSA, interpreted, must compute what a
//! direct evaluation does, and must survive the text form.

use std::collections::HashMap;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use vfjit_ir::*;

const VARIABLES: usize = 4;

#[derive(Clone, Debug)]
enum Statement {
    Constant(usize, i64),
    Copy(usize, usize),
    Compute(usize, IntOp, usize, usize),
    /// Leaves an enclosing loop or block, if there is one.
    Exit(usize),
    /// Tests the variable's lowest bit.
    If(usize, Vec<Statement>, Vec<Statement>),
    Block(Vec<Statement>),
    Loop(i64, Vec<Statement>),
    /// Runs with a new variable in place of this one, which starts as its copy.
    Shadow(usize, Vec<Statement>),
    /// The same with one that is made only now, from a constant, in any open region. It keeps its value until that
    /// region ends, and what has changed in it then goes into variable 0.
    Late {
        variable: usize,
        region: usize,
        initial: i64,
        body: Vec<Statement>,
    },
}

fn statements() -> impl Strategy<Value = Vec<Statement>> {
    let variable = || 0..VARIABLES;
    let leaf = prop_oneof![
        1 => (variable(), -3..9i64).prop_map(|(to, constant)| Statement::Constant(to, constant)),
        2 => (variable(), variable()).prop_map(|(to, from)| Statement::Copy(to, from)),
        6 => (variable(), select(vec![IntOp::Add, IntOp::Sub, IntOp::Xor, IntOp::Mul]), variable(), variable())
            .prop_map(|(to, op, a, b)| Statement::Compute(to, op, a, b)),
        1 => (0..4usize).prop_map(Statement::Exit),
    ];
    let statement =
        leaf.prop_recursive(5, 48, 4, move |inner| {
            let body = || vec(inner.clone(), 0..5);
            prop_oneof![
                (variable(), body(), body()).prop_map(|(test, then, otherwise)| Statement::If(test, then, otherwise)),
                body().prop_map(Statement::Block),
                (0..4i64, body()).prop_map(|(rounds, body)| Statement::Loop(rounds, body)),
                (variable(), body()).prop_map(|(variable, body)| Statement::Shadow(variable, body)),
                (variable(), 0..12usize, -3..9i64, body())
                    .prop_map(|(variable, region, initial, body)| Statement::Late { variable, region, initial, body }),
            ]
        });
    vec(statement, 1..6)
}

/// For each open region, the bits that have changed in the variable of each [`Statement::Late`].
type Changes = Vec<HashMap<*const Statement, i64>>;

fn evaluate_region(
    statements: &[Statement],
    state: &mut [i64; VARIABLES],
    depth: usize,
    late: &mut Changes,
) -> Result<(), usize> {
    late.push(HashMap::new());
    let outcome = evaluate_directly(statements, state, depth, late);
    let changes = late.pop().unwrap();
    outcome.map(|()| changes.values().for_each(|change| state[0] ^= change))
}

/// `Err` holds the depth of the construct that is being left.
fn evaluate_directly(
    statements: &[Statement],
    state: &mut [i64; VARIABLES],
    depth: usize,
    late: &mut Changes,
) -> Result<(), usize> {
    let stop_here = |outcome: Result<(), usize>| if outcome == Err(depth) { Ok(()) } else { outcome };
    for statement in statements {
        match *statement {
            Statement::Constant(to, constant) => state[to] = constant,
            Statement::Copy(to, from) => state[to] = state[from],
            Statement::Compute(to, op, a, b) => state[to] = op.apply(state[a], state[b]),
            Statement::Exit(_) if depth == 0 => {}
            Statement::Exit(target) => return Err(target % depth),
            Statement::If(test, ref then, ref otherwise) => {
                evaluate_region(if state[test] & 1 != 0 { then } else { otherwise }, state, depth, late)?;
            }
            Statement::Block(ref body) => stop_here(evaluate_region(body, state, depth + 1, late))?,
            Statement::Loop(rounds, ref body) => {
                stop_here((0..rounds).try_for_each(|_| evaluate_region(body, state, depth + 1, late)))?;
            }
            Statement::Shadow(variable, ref body) => {
                let hidden = state[variable];
                let outcome = evaluate_directly(body, state, depth, late);
                state[variable] = hidden;
                outcome?;
            }
            Statement::Late { variable, region, initial, ref body } => {
                let (region, key) = (region % late.len(), std::ptr::from_ref(statement));
                let hidden = std::mem::replace(&mut state[variable], initial ^ late[region].get(&key).unwrap_or(&0));
                let outcome = evaluate_directly(body, state, depth, late);
                late[region].insert(key, initial ^ std::mem::replace(&mut state[variable], hidden));
                outcome?;
            }
        }
    }
    Ok(())
}

/// For each open region, the variables that were made late in it, with their first values.
type Made = Vec<Vec<(Variable, Value)>>;

fn build_region(
    b: &mut Builder,
    statements: &[Statement],
    variables: [Variable; VARIABLES],
    labels: &[Label],
    late: &mut Made,
) {
    assert_eq!(b.depth(), late.len());
    late.push(Vec::new());
    build(b, statements, variables, labels, late);
    for (variable, initial) in late.pop().unwrap() {
        let (sum, last) = (b.get(variables[0]), b.get(variable));
        let change = b.int(IntOp::Xor, last, initial);
        let sum = b.int(IntOp::Xor, sum, change);
        b.set(variables[0], sum);
    }
}

fn build(
    b: &mut Builder,
    statements: &[Statement],
    variables: [Variable; VARIABLES],
    labels: &[Label],
    late: &mut Made,
) {
    let one = b.scalar(1);
    for statement in statements {
        match *statement {
            Statement::Constant(to, constant) => {
                let value = b.scalar(constant);
                b.set(variables[to], value);
            }
            Statement::Copy(to, from) => {
                let value = b.get(variables[from]);
                b.set(variables[to], value);
            }
            Statement::Compute(to, op, x, y) => {
                let (x, y) = (b.get(variables[x]), b.get(variables[y]));
                let value = b.int(op, x, y);
                b.set(variables[to], value);
            }
            Statement::Exit(_) if labels.is_empty() => {}
            Statement::Exit(target) => b.exit(labels[target % labels.len()]),
            Statement::If(test, ref then, ref otherwise) => {
                let test = b.get(variables[test]);
                let bit = b.int(IntOp::And, test, one);
                b.begin_if(bit).unwrap();
                build_region(b, then, variables, labels, late);
                b.begin_else();
                build_region(b, otherwise, variables, labels, late);
                b.end();
            }
            Statement::Block(ref body) => {
                let label = b.begin_block().unwrap();
                build_region(b, body, variables, &[labels, &[label]].concat(), late);
                b.end();
            }
            Statement::Loop(rounds, ref body) => {
                let rounds = b.scalar(rounds);
                let left = b.variable(rounds);
                let label = b.begin_loop(None).unwrap();
                let now = b.get(left);
                b.exit_unless(now, label).unwrap();
                let next = b.int(IntOp::Sub, now, one);
                b.set(left, next);
                build_region(b, body, variables, &[labels, &[label]].concat(), late);
                b.end();
            }
            Statement::Shadow(variable, ref body) => {
                let (mut inner, value) = (variables, b.get(variables[variable]));
                inner[variable] = b.variable(value);
                build(b, body, inner, labels, late);
            }
            Statement::Late { variable, region, initial, ref body } => {
                let (mut inner, region, initial) = (variables, region % late.len(), b.scalar(initial));
                inner[variable] = b.variable_at(region, initial);
                late[region].push((inner[variable], initial));
                build(b, body, inner, labels, late);
            }
        }
    }
}

/// The function ends by dividing by zero inside one loop for each variable, so that its fault lists their values.
fn function(statements: &[Statement]) -> Function {
    let mut b = Builder::new("random");
    let kind = ParamKind::Scalar { element: Element::S64, enumerators: Vec::new() };
    let variables = std::array::from_fn(|index| {
        let param = b.param(format!("x{index}"), kind.clone(), None);
        b.function_variable(param)
    });
    build_region(&mut b, statements, variables, &[], &mut Vec::new());
    for variable in variables {
        b.begin_loop(Some(("x", variable))).unwrap();
    }
    let zero = b.scalar(0);
    b.op(Op::Divide(DivideOp::QuotientSigned), &[zero, zero]);
    variables.iter().for_each(|_| b.end());
    b.finish()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn built_and_parsed_code_computes_what_the_program_says(program in statements(), start: [i64; VARIABLES]) {
        let mut expected = start;
        evaluate_region(&program, &mut expected, 0, &mut Vec::new()).unwrap();
        let built = function(&program);
        let parsed = parse("random.vir", &built.to_string()).unwrap();
        prop_assert_eq!(parsed.to_string(), built.to_string());
        for function in [built, parsed] {
            let fault = interpret(&function, &mut Ub::new(), &start, u64::MAX).unwrap_err();
            prop_assert_eq!(fault.counters.iter().map(|counter| counter.1).collect::<Vec<_>>(), expected);
        }
    }
}
