//! Misuse of queues and pipes.

#[path = "../jit/tests/skipped/mod.rs"]
mod skipped;

use vfjit::ir::Code;
use vfjit::{Argument, Arguments, Compiler, Engine, Pattern};

/// A queue that is bound by name has one buffer.
const SOURCE: &str = "using namespace AscendC;
void K(TQue<TPosition::VECIN, 2>& queue, bool frees, uint16_t rounds) {
    for (uint16_t i = 0; i < rounds; ++i) {
        LocalTensor<float> tensor = queue.DeQue<float>();
        tensor.SetValue(i, 1.0f);
        if (frees) queue.FreeTensor(tensor);
    }
}";

#[test]
fn holding_two_tensors_at_run_time_is_a_fault() {
    for engine in Engine::available() {
        let kernel = Compiler::new().engine(engine).compile_text("queue.asc", SOURCE, "K").unwrap();
        let outcome = |frees: i32, rounds: i32| {
            let buffer = Argument::Generated { pattern: Pattern::Zeros, count: 64, element: None };
            let arguments = Arguments::new().with("queue", buffer).with("frees", frees).with("rounds", rounds);
            kernel.bind(&arguments).unwrap().run().map_err(|error| (error.code, error.place.unwrap().line))
        };
        assert_eq!([outcome(1, 3), outcome(0, 1), outcome(0, 2)], [Ok(()), Ok(()), Err((Code::Queue, 4))]);
    }
}

#[test]
fn only_the_scalar_pipe_takes_no_barrier() {
    let compile = |pipe: &str| {
        let source = format!("void K() {{ AscendC::PipeBarrier<PIPE_{pipe}>(); }}");
        Compiler::new().read_text("barrier.asc", &source, "K").map(drop).map_err(|error| error.code)
    };
    assert_eq!([compile("V"), compile("S")], [Ok(()), Err(Code::Invalid)]);
}
