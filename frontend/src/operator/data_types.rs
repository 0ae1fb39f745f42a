//! The types of tensors, as an operator's host code numbers them.

use std::collections::HashSet;

use vfjit_ir::{Attribute, Element};

/// A type of tensor elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DataType {
    /// Its value in the enum `ge::DataType`.
    pub id: u32,
    /// Its enumerator there.
    pub name: &'static str,
    /// What a kernel calls it.
    pub c_name: &'static str,
}

#[rustfmt::skip]
const TYPES: &[(u32, &str, &str)] = &[
    (0, "DT_FLOAT", "float"), (1, "DT_FLOAT16", "half"), (2, "DT_INT8", "int8_t"), (3, "DT_INT32", "int32_t"),
    (4, "DT_UINT8", "uint8_t"), (6, "DT_INT16", "int16_t"), (7, "DT_UINT16", "uint16_t"), (8, "DT_UINT32", "uint32_t"),
    (9, "DT_INT64", "int64_t"), (10, "DT_UINT64", "uint64_t"), (11, "DT_DOUBLE", "double"), (12, "DT_BOOL", "bool"),
    (16, "DT_COMPLEX64", "complex64"), (27, "DT_BF16", "bfloat16_t"), (29, "DT_INT4", "AscendC::int4b_t"),
    (30, "DT_UINT1", "AscendC::uint1b_t"), (31, "DT_INT2", "AscendC::int2b_t"), (33, "DT_COMPLEX32", "complex32"),
    (34, "DT_HIFLOAT8", "hifloat8_t"), (35, "DT_FLOAT8_E5M2", "fp8_e5m2_t"), (36, "DT_FLOAT8_E4M3FN", "fp8_e4m3fn_t"),
    (37, "DT_FLOAT8_E8M0", "fp8_e8m0_t"), (40, "DT_FLOAT4_E2M1", "fp4x2_e2m1_t"), (41, "DT_FLOAT4_E1M2", "fp4x2_e1m2_t"),
];

impl DataType {
    /// Every type that a kernel has a name for.
    pub fn all() -> impl Iterator<Item = DataType> {
        TYPES.iter().map(|&(id, name, c_name)| DataType { id, name, c_name })
    }

    /// How it is stored, if that is modelled.
    pub fn element(self) -> Option<Element> {
        let name = if self.name == "DT_INT4" { Element::S4.c_name() } else { self.c_name };
        Element::ALL.iter().copied().find(|element| element.c_name() == name)
    }

    /// How many of it an element holds: 2 for a type of 4 bits, and else 1.
    pub fn per_element(self) -> usize {
        1 + usize::from(matches!(self.element(), Some(Element::S4 | Element::E2m1 | Element::E1m2)))
    }

    /// The type with this number, if a kernel has a name for it.
    pub fn numbered(id: u64) -> Option<DataType> {
        DataType::all().find(|known| u64::from(known.id) == id)
    }

    /// The type with this enumerator, as C++ or C spells it.
    pub fn named(name: &str) -> Option<DataType> {
        DataType::all().find(|known| known.name == name.strip_prefix("C_").unwrap_or(name))
    }
}

/// The value in the enum `ge::Format` of a format such as `NCHW`.
pub fn format_id(name: &str) -> Option<u64> {
    let definition = format!("#define FORMAT_{} ", name.strip_prefix("FORMAT_").unwrap_or(name));
    crate::prelude::MACROS.lines().find_map(|line| line.strip_prefix(&definition)?.parse().ok())
}

/// An input or an output of an operator, in one variant of its types.
#[derive(Clone, Debug)]
pub struct Port {
    /// Its name in the definition.
    pub name: String,
    /// The type of its elements.
    pub data_type: DataType,
    /// Its layout, such as `FORMAT_ND`, or the number of that.
    pub format: String,
}

/// The macros that tell a kernel these types, each as `NAME=VALUE`. The inputs must come first.
pub fn macros_for(ports: &[Port]) -> Vec<String> {
    let mut taken = HashSet::new();
    let macros = |Port { name, data_type, format }: &Port| {
        let name = name.to_uppercase();
        // An output with an input's name is that input, changed in place.
        let name = if taken.insert(name.clone()) { name } else { name + "_REF" };
        [
            format!("DTYPE_{name}={}", data_type.c_name),
            format!("ORIG_DTYPE_{name}={}", data_type.name),
            format!("FORMAT_{name}={format}"),
        ]
    };
    ports.iter().flat_map(macros).collect()
}
