//! Compiles the IR of vfjit to host SIMD code.
