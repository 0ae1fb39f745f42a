//! Element types and lane widths.

use std::ops::RangeInclusive;

use crate::VECTOR_BYTES;

attribute! {
    /// The width of a lane.
    Width {
        B8 = "b8",
        B16 = "b16",
        B32 = "b32",
        B64 = "b64",
    }
}

attribute! {
    /// Half of a register.
    Half {
        Low = "low",
        High = "high",
    }
}

impl Width {
    /// The width that has this many bytes.
    pub const fn of_bytes(bytes: usize) -> Option<Width> {
        match bytes {
            1 => Some(Width::B8),
            2 => Some(Width::B16),
            4 => Some(Width::B32),
            8 => Some(Width::B64),
            _ => None,
        }
    }

    /// Bytes in a lane.
    pub const fn bytes(self) -> usize {
        1 << self as usize
    }

    /// Half as wide. It is not [`Width::B8`].
    pub const fn halved(self) -> Width {
        Width::of_bytes(self.bytes() / 2).expect("there is a narrower width")
    }

    /// Twice as wide. It is not [`Width::B64`].
    pub const fn doubled(self) -> Width {
        Width::of_bytes(self.bytes() * 2).expect("there is a wider width")
    }

    /// The width of the lanes through which elements of this width are gathered and scattered.
    pub const fn indexed_lane(self) -> Width {
        if matches!(self, Width::B8) { Width::B16 } else { self }
    }

    /// Bits in a lane.
    pub const fn bits(self) -> u32 {
        8 << self as u32
    }

    /// Lanes in a register.
    pub const fn lanes(self) -> usize {
        VECTOR_BYTES / self.bytes()
    }
}

attribute! {
    /// How the bits of a lane, a scalar or a buffer's element are read.
    Element {
        Bool = "bool",
        S8 = "s8",
        U8 = "u8",
        S16 = "s16",
        U16 = "u16",
        S32 = "s32",
        U32 = "u32",
        S64 = "s64",
        U64 = "u64",
        F16 = "f16",
        Bf16 = "bf16",
        F32 = "f32",
        F64 = "f64",
        Hif8 = "hif8",
        E4m3 = "e4m3",
        E5m2 = "e5m2",
        E8m0 = "e8m0",
        /// Two to a byte, the low nibble first.
        E2m1 = "e2m1",
        /// Two to a byte, the low nibble first.
        E1m2 = "e1m2",
        /// Two to a byte, the low nibble first.
        S4 = "s4",
        /// The real, then the imaginary `f16`.
        C32 = "c32",
        /// The real, then the imaginary `f32`.
        C64 = "c64",
    }
}

impl Element {
    /// The width of its storage, which is a byte for a pair of 4-bit values.
    #[inline]
    pub const fn width(self) -> Width {
        use Element::*;
        match self {
            Bool | S8 | U8 | Hif8 | E4m3 | E5m2 | E8m0 | E2m1 | E1m2 | S4 => Width::B8,
            S16 | U16 | F16 | Bf16 => Width::B16,
            S32 | U32 | F32 | C32 => Width::B32,
            S64 | U64 | F64 | C64 => Width::B64,
        }
    }

    /// Bytes in its storage.
    pub const fn bytes(self) -> usize {
        self.width().bytes()
    }

    /// The integer type of this width and sign.
    pub const fn integer(width: Width, signed: bool) -> Element {
        use Element::*;
        [[U8, S8], [U16, S16], [U32, S32], [U64, S64]][width as usize][signed as usize]
    }

    /// Whether it is one of the eight integer types of 8 to 64 bits.
    pub const fn is_integer(self) -> bool {
        use Element::*;
        matches!(self, S8 | U8 | S16 | U16 | S32 | U32 | S64 | U64)
    }

    /// Whether it is a signed integer of 8 to 64 bits.
    pub const fn is_signed(self) -> bool {
        matches!(self, Element::S8 | Element::S16 | Element::S32 | Element::S64)
    }

    /// Whether it is a real float of 16 bits or more.
    pub const fn is_float(self) -> bool {
        matches!(self, Element::F16 | Element::Bf16 | Element::F32 | Element::F64)
    }

    /// The scalar that holds the low bits of `bits` as this type: sign-extended if signed, else zero-extended.
    pub const fn wrap(self, bits: i64) -> i64 {
        let unused = 64 - self.width().bits();
        if self.is_signed() { bits << unused >> unused } else { ((bits as u64) << unused >> unused) as i64 }
    }

    /// The values that its storage holds, read as an integer.
    pub const fn integer_range(self) -> RangeInclusive<i128> {
        let count = 1 << self.width().bits();
        if self.is_signed() { -count / 2..=count / 2 - 1 } else { 0..=count - 1 }
    }

    /// The C++ name of the type.
    pub const fn c_name(self) -> &'static str {
        use Element::*;
        match self {
            Bool => "bool",
            S8 => "int8_t",
            U8 => "uint8_t",
            S16 => "int16_t",
            U16 => "uint16_t",
            S32 => "int32_t",
            U32 => "uint32_t",
            S64 => "int64_t",
            U64 => "uint64_t",
            F16 => "half",
            Bf16 => "bfloat16_t",
            F32 => "float",
            F64 => "double",
            Hif8 => "hifloat8_t",
            E4m3 => "fp8_e4m3fn_t",
            E5m2 => "fp8_e5m2_t",
            E8m0 => "fp8_e8m0_t",
            E2m1 => "fp4x2_e2m1_t",
            E1m2 => "fp4x2_e1m2_t",
            S4 => "int4x2_t",
            C32 => "complex32",
            C64 => "complex64",
        }
    }
}
