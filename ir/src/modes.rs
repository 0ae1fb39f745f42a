//! The modes of loads, stores and barriers. A mode's span and alignment are a row of data.

use crate::Width;

/// How an op touches memory, from its first operand on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    /// Whether it writes.
    pub writes: bool,
    /// The bytes that it touches when every lane is active. For an op on blocks or indices, those of one piece.
    pub span: usize,
    /// The address must be a multiple of this.
    pub align: usize,
}

macro_rules! modes {
    ($(#[$doc:meta])* $name:ident, writes: $writes:literal; $($mode:ident = $text:literal $span:literal $align:literal,)*) => {
        attribute! { $(#[$doc])* $name { $($mode = $text,)* } }

        impl $name {
            /// Its span and alignment.
            pub const fn access(self) -> Access {
                match self {
                    $(Self::$mode => Access { writes: $writes, span: $span, align: $align },)*
                }
            }
        }
    };
}

modes! {
    /// How a load fills one register: the vendor's `LoadDist`.
    LoadMode, writes: false;
    //                        span align
    Norm       = "norm"       256  32,
    BrcB8      = "brc_b8"     1    1,
    BrcB16     = "brc_b16"    2    2,
    BrcB32     = "brc_b32"    4    4,
    UsB8       = "us_b8"      128  32,
    UsB16      = "us_b16"     128  32,
    DsB8       = "ds_b8"      512  32,
    DsB16      = "ds_b16"     512  32,
    UnpackB8   = "unpack_b8"  128  32,
    UnpackB16  = "unpack_b16" 128  32,
    UnpackB32  = "unpack_b32" 128  32,
    Unpack4B8  = "unpack4_b8" 64   32,
    Blk        = "blk"        32   32,
    E2bB16     = "e2b_b16"    16   16,
    E2bB32     = "e2b_b32"    32   32,
    UnalignedB8  = "unaligned_b8"  256 1,
    UnalignedB16 = "unaligned_b16" 256 2,
    UnalignedB32 = "unaligned_b32" 256 4,
    UnalignedB64 = "unaligned_b64" 256 8,
}

modes! {
    /// How a store lays out one register: the vendor's `StoreDist`, with `NORM` resolved to a width.
    StoreMode, writes: true;
    //                                    span align
    NormB8          = "norm_b8"           256  32,
    NormB16         = "norm_b16"          256  32,
    NormB32         = "norm_b32"          256  32,
    NormB64         = "norm_b64"          256  32,
    FirstElementB8  = "first_element_b8"  1    1,
    FirstElementB16 = "first_element_b16" 2    2,
    FirstElementB32 = "first_element_b32" 4    4,
    PackB16         = "pack_b16"          128  32,
    PackB32         = "pack_b32"          128  32,
    PackB64         = "pack_b64"          128  32,
    Pack4B32        = "pack4_b32"         64   32,
    UnalignedB8     = "unaligned_b8"      256  1,
    UnalignedB16    = "unaligned_b16"     256  2,
    UnalignedB32    = "unaligned_b32"     256  4,
    UnalignedB64    = "unaligned_b64"     256  8,
}

modes! {
    /// How a load fills a mask: all bits, each bit twice, or the even bits.
    MaskLoadMode, writes: false;
    //            span align
    Norm = "norm" 32   32,
    Us   = "us"   16   16,
    Ds   = "ds"   64   32,
}

modes! {
    /// How a store lays out a mask: all bits, or the even ones.
    MaskStoreMode, writes: true;
    //            span align
    Norm = "norm" 32   32,
    Pack = "pack" 16   16,
}

attribute! {
    /// What a store stream counts in, which is also the alignment that it needs.
    StreamUnit {
        B8 = "b8",
        B16 = "b16",
        B32 = "b32",
        B64 = "b64",
        B128 = "b128",
    }
}

impl StreamUnit {
    /// The unit that has this many bytes.
    pub fn of_bytes(bytes: usize) -> Option<StreamUnit> {
        <StreamUnit as crate::Attribute>::ALL.iter().copied().find(|unit| unit.bytes() == bytes)
    }

    /// Its size.
    pub const fn bytes(self) -> usize {
        1 << self as usize
    }

    /// The widest lane that it is a whole number of.
    pub fn lane(self) -> Width {
        Width::of_bytes(self.bytes()).unwrap_or(Width::B64)
    }
}

attribute! {
    /// One side of a barrier: the vendor's `MemType`.
    Traffic {
        VectorStore = "vec_store",
        VectorLoad = "vec_load",
        VectorAll = "vec_all",
        ScalarStore = "scalar_store",
        ScalarLoad = "scalar_load",
        ScalarAll = "scalar_all",
    }
}

impl Traffic {
    /// Whether a barrier may order this before `later`.
    pub const fn may_precede(self, later: Traffic) -> bool {
        use Traffic::*;
        matches!(
            (self, later),
            (VectorStore, VectorLoad | VectorStore | ScalarLoad | ScalarStore)
                | (VectorLoad, VectorStore | ScalarStore)
                | (ScalarStore, VectorLoad | VectorStore)
                | (ScalarLoad, VectorStore)
                | (VectorAll, VectorAll | ScalarAll)
                | (ScalarAll, VectorAll)
        )
    }
}

impl LoadMode {
    /// The load that needs only the alignment of an element of this width.
    pub const fn unaligned(width: Width) -> LoadMode {
        use LoadMode::*;
        [UnalignedB8, UnalignedB16, UnalignedB32, UnalignedB64][width as usize]
    }
}

impl StoreMode {
    /// The plain store of lanes of this width.
    pub const fn norm(width: Width) -> StoreMode {
        [StoreMode::NormB8, StoreMode::NormB16, StoreMode::NormB32, StoreMode::NormB64][width as usize]
    }

    /// The store that needs only the alignment of a lane of this width.
    pub const fn unaligned(width: Width) -> StoreMode {
        use StoreMode::*;
        [UnalignedB8, UnalignedB16, UnalignedB32, UnalignedB64][width as usize]
    }

    /// The width of the register lanes that the mask picks, or `None` for a mode that ignores the mask.
    pub const fn masked_lane(self) -> Option<Width> {
        use StoreMode::*;
        match self {
            NormB8 | UnalignedB8 => Some(Width::B8),
            NormB16 | PackB16 | UnalignedB16 => Some(Width::B16),
            NormB32 | PackB32 | Pack4B32 | UnalignedB32 => Some(Width::B32),
            NormB64 | PackB64 | UnalignedB64 => Some(Width::B64),
            FirstElementB8 | FirstElementB16 | FirstElementB32 => None,
        }
    }
}
