//! A JIT simulator for the Reg vector API of Ascend C.
