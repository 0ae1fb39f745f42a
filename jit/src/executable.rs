//! Machine code in memory that can be run.

use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, ModuleError, default_libcall_names};
use vfjit_ir::{Code, Error};

/// The memory is first writable, then executable, and never both. It is freed on drop.
pub struct Executable {
    module: Option<JITModule>,
    start: *const u8,
}

// SAFETY: the code never changes once it is made, and the module is touched only on drop, by its one owner.
unsafe impl Send for Executable {}
// SAFETY: as for `Send`.
unsafe impl Sync for Executable {}

impl Executable {
    /// Starts on a cache line.
    pub fn new(isa: OwnedTargetIsa, bytes: &[u8]) -> Result<Executable, Error> {
        let module = JITModule::new(JITBuilder::with_isa(isa, default_libcall_names()));
        let mut executable = Executable { module: None, start: std::ptr::null() };
        let module = executable.module.insert(module);
        let refusal = |why: ModuleError| Error::new(Code::Engine, format!("cannot get executable memory: {why}"));
        let id = module.declare_anonymous_function(&module.make_signature()).map_err(refusal)?;
        module.define_function_bytes(id, 64, bytes, &[]).map_err(refusal)?;
        module.finalize_definitions().map_err(refusal)?;
        executable.start = module.get_finalized_function(id);
        Ok(executable)
    }

    /// Valid until this is dropped.
    pub fn start(&self) -> *const u8 {
        self.start
    }
}

impl Drop for Executable {
    fn drop(&mut self) {
        if let Some(module) = self.module.take() {
            // SAFETY: a call into the code borrows its owner, so none is running and none will follow.
            unsafe { module.free_memory() }
        }
    }
}
