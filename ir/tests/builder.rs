//! Random programs with variables, exits and nested constructs: the builder's SSA, interpreted, must compute what a
//! direct evaluation does, and must survive the text form.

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
    let statement = leaf.prop_recursive(5, 48, 4, move |inner| {
        let body = || vec(inner.clone(), 0..5);
        prop_oneof![
            (variable(), body(), body()).prop_map(|(test, then, otherwise)| Statement::If(test, then, otherwise)),
            body().prop_map(Statement::Block),
            (0..4i64, body()).prop_map(|(rounds, body)| Statement::Loop(rounds, body)),
            (variable(), body()).prop_map(|(variable, body)| Statement::Shadow(variable, body)),
        ]
    });
    vec(statement, 1..6)
}

/// `Err` holds the depth of the construct that is being left.
fn evaluate_directly(statements: &[Statement], state: &mut [i64; VARIABLES], depth: usize) -> Result<(), usize> {
    let stop_here = |outcome: Result<(), usize>| if outcome == Err(depth) { Ok(()) } else { outcome };
    for statement in statements {
        match *statement {
            Statement::Constant(to, constant) => state[to] = constant,
            Statement::Copy(to, from) => state[to] = state[from],
            Statement::Compute(to, op, a, b) => state[to] = op.apply(state[a], state[b]),
            Statement::Exit(_) if depth == 0 => {}
            Statement::Exit(target) => return Err(target % depth),
            Statement::If(test, ref then, ref otherwise) => {
                evaluate_directly(if state[test] & 1 != 0 { then } else { otherwise }, state, depth)?;
            }
            Statement::Block(ref body) => stop_here(evaluate_directly(body, state, depth + 1))?,
            Statement::Loop(rounds, ref body) => {
                stop_here((0..rounds).try_for_each(|_| evaluate_directly(body, state, depth + 1)))?;
            }
            Statement::Shadow(variable, ref body) => {
                let hidden = state[variable];
                let outcome = evaluate_directly(body, state, depth);
                state[variable] = hidden;
                outcome?;
            }
        }
    }
    Ok(())
}

fn build(b: &mut Builder, statements: &[Statement], variables: [Variable; VARIABLES], labels: &[Label]) {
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
                build(b, then, variables, labels);
                b.begin_else();
                build(b, otherwise, variables, labels);
                b.end();
            }
            Statement::Block(ref body) => {
                let label = b.begin_block().unwrap();
                build(b, body, variables, &[labels, &[label]].concat());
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
                build(b, body, variables, &[labels, &[label]].concat());
                b.end();
            }
            Statement::Shadow(variable, ref body) => {
                let (mut inner, value) = (variables, b.get(variables[variable]));
                inner[variable] = b.variable(value);
                build(b, body, inner, labels);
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
    build(&mut b, statements, variables, &[]);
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
        evaluate_directly(&program, &mut expected, 0).unwrap();
        let built = function(&program);
        let parsed = parse("random.vir", &built.to_string()).unwrap();
        prop_assert_eq!(parsed.to_string(), built.to_string());
        for function in [built, parsed] {
            let fault = interpret(&function, &mut Ub::new(), &start, u64::MAX).unwrap_err();
            prop_assert_eq!(fault.counters.iter().map(|counter| counter.1).collect::<Vec<_>>(), expected);
        }
    }
}
