//! Room for deep recursions, on any thread.

/// Runs one level of a recursion that is `depth` deep, on a new piece of stack if this one is running out.
pub fn with_stack<T>(depth: usize, run: impl FnOnce() -> T) -> T {
    // Finding the end of the main thread's stack takes longer than compiling a small kernel.
    if depth < 24 { run() } else { stacker::maybe_grow(256 << 10, 4 << 20, run) }
}
