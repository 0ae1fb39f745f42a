//! Machine code in memory that can be run.

use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, ModuleError, ModuleReloc, default_libcall_names};
use vfjit_ir::{Code, Error};

/// Machine code that may be put anywhere.
pub struct Image {
    pub bytes: Vec<u8>,
    /// The offset of the function.
    pub entry: usize,
    /// The stack that it takes for the registers that it spills.
    pub stack_bytes: usize,
    pub library_calls: Vec<ModuleReloc>,
}

/// What Cranelift calls on a CPU that has no such instruction.
extern "C" fn fused_multiply_add(a: f32, b: f32, c: f32) -> f32 {
    a.mul_add(b, c)
}

/// The memory is first writable, then executable, and never both. It is freed on drop.
pub struct Executable {
    module: Option<JITModule>,
    entry: *const u8,
}

// SAFETY: the code never changes once it is made, and the module is touched only on drop, by its one owner.
unsafe impl Send for Executable {}
// SAFETY: as for `Send`.
unsafe impl Sync for Executable {}

impl Executable {
    /// The image starts on a cache line.
    pub fn new(isa: OwnedTargetIsa, image: &Image) -> Result<Executable, Error> {
        let mut builder = JITBuilder::with_isa(isa, default_libcall_names());
        builder.symbol("fmaf", fused_multiply_add as *const u8);
        let module = JITModule::new(builder);
        let mut executable = Executable { module: None, entry: std::ptr::null() };
        let module = executable.module.insert(module);
        let refusal = |why: ModuleError| Error::new(Code::Engine, format!("cannot get executable memory: {why}"));
        let id = module.declare_anonymous_function(&module.make_signature()).map_err(refusal)?;
        module.define_function_bytes(id, 64, &image.bytes, &image.library_calls).map_err(refusal)?;
        module.finalize_definitions().map_err(refusal)?;
        executable.entry = module.get_finalized_function(id).wrapping_add(image.entry);
        Ok(executable)
    }

    /// Valid until this is dropped.
    #[inline]
    pub fn entry(&self) -> *const u8 {
        self.entry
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
