//! Rust code, and so every engine, needs the default floating-point mode. A Python process may have another:
//! `torch.set_flush_denormal` sets one, and so does loading a library that was built with `-ffast-math`.

use std::hint::black_box;

use self::register::{DEFAULT, FLAGS, read, write};

/// Does `work` with rounding to nearest and with subnormals, and then gives the thread its mode back.
pub fn in_default_mode<T>(work: impl FnOnce() -> T) -> T {
    struct Restore(u64);
    impl Drop for Restore {
        fn drop(&mut self) {
            write(self.0);
        }
    }
    let _restore = Some(read()).filter(|mode| mode & !FLAGS != DEFAULT).map(|mode| {
        write(DEFAULT);
        Restore(mode)
    });
    // The compiler must not move arithmetic past either change of mode.
    black_box(black_box(work)())
}

#[cfg(target_arch = "x86_64")]
mod register {
    use std::arch::asm;

    pub const DEFAULT: u64 = 0x1f80;
    /// The bits of MXCSR that only record exceptions.
    pub const FLAGS: u64 = 0x3f;

    pub fn read() -> u64 {
        let mut mode = 0u32;
        // SAFETY: it writes four bytes, to `mode`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut mode, options(nostack)) };
        mode.into()
    }

    pub fn write(mode: u64) {
        // SAFETY: the mode is the default, or the one in which the caller's foreign code was running.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &(mode as u32), options(nostack)) }
    }
}

#[cfg(target_arch = "aarch64")]
mod register {
    use std::arch::asm;

    pub const DEFAULT: u64 = 0;
    pub const FLAGS: u64 = 0;

    pub fn read() -> u64 {
        let mode;
        // SAFETY: any program may read FPCR.
        unsafe { asm!("mrs {}, fpcr", out(reg) mode, options(nostack)) };
        mode
    }

    pub fn write(mode: u64) {
        // SAFETY: the mode is the default, or the one in which the caller's foreign code was running.
        unsafe { asm!("msr fpcr, {}", in(reg) mode, options(nostack)) }
    }
}

/// On other hosts the mode is left as it is.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod register {
    pub const DEFAULT: u64 = 0;
    pub const FLAGS: u64 = 0;

    pub fn read() -> u64 {
        DEFAULT
    }

    pub fn write(_: u64) {}
}
