//! The headers that the prelude stands for, and the macros that belong to the vendor's tools.

/// How much of a header that is not found the prelude has.
pub enum Coverage {
    /// All that it puts outside `std`.
    Whole,
    /// It is the vendor's or standard, so what is missing of it is not modelled.
    Part,
    /// It is the user's.
    None,
}

const WHOLE: &str = "cstddef cstdint climits cfloat stddef.h stdint.h limits.h float.h stdbool.h \
    type_traits limits utility tuple array algorithm";
const OF_C: &str = "assert.h ctype.h errno.h inttypes.h math.h stdarg.h stdio.h stdlib.h string.h time.h unistd.h";
const OF_VENDOR: &str = "kernel_operator.h kernel_basic_intf.h kernel_vec_intf.h kernel_cube_intf.h kernel_common.h \
    kernel_event.h kernel_log.h kernel_macros.h kernel_tensor.h kernel_tpipe.h kernel_type.h kernel_utils.h securec.h \
    op_kernel/math_util.h op_kernel/platform_util.h";
/// How the paths of the vendor's other headers start.
const VENDOR_PATHS: &str = "kernel_operator kernel_tiling/ acl/ adv_api/ ascendc/ basic_api/ c_api/ graph/ impl/ lib/ \
    register/ simt_api/ std/ sys/ tensor_api/ tiling/ utils/std/ utils/debug/";

/// `include` is written with its quotes or angles.
pub fn coverage(include: &str) -> Coverage {
    let path = include.trim_matches(['<', '>', '"']);

    let is_of_cxx = include.starts_with('<') && !path.contains(['.', '/']);
    match () {
        _ if WHOLE.split(' ').any(|name| name == path) => Coverage::Whole,
        _ if is_of_cxx || is_listed(include) => Coverage::Part,
        _ if VENDOR_PATHS.split(' ').any(|start| path.starts_with(start)) => Coverage::Part,
        _ => Coverage::None,
    }
}

/// Whether a header is known by its name to exist, and not just by its look.
pub fn is_listed(include: &str) -> bool {
    let path = include.trim_matches(['<', '>', '"']);
    [WHOLE, OF_C, OF_VENDOR].iter().any(|list| list.split(' ').any(|name| name == path))
}

/// Whether a macro is the compiler's or the vendor's, so that no header of the user's defines it.
pub fn is_reserved(name: &str) -> bool {
    ["__", "ASC_", "ASCENDC_"].iter().any(|start| name.starts_with(start))
}

/// Whether the vendor's build sets a macro, for each variant of an operator.
pub fn is_set_by_build(name: &str) -> bool {
    name == "TILING_KEY" || ["ORIG_DTYPE_", "DTYPE_", "FORMAT_"].iter().any(|start| name.starts_with(start))
}
