//! Reads Ascend C source into the IR of vfjit.
