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
const OF_C: &str = "assert.h complex.h ctype.h errno.h fenv.h inttypes.h locale.h math.h setjmp.h signal.h stdarg.h \
    stdio.h stdlib.h string.h time.h wchar.h wctype.h \
    dirent.h dlfcn.h fcntl.h getopt.h libgen.h pthread.h sched.h semaphore.h strings.h unistd.h";
const OF_VENDOR: &str = "kernel_operator.h kernel_basic_intf.h kernel_vec_intf.h kernel_cube_intf.h kernel_common.h \
    kernel_event.h kernel_log.h kernel_macros.h kernel_tensor.h kernel_tpipe.h kernel_type.h kernel_utils.h securec.h \
    op_kernel/math_util.h op_kernel/platform_util.h";
/// How the paths of the vendor's other headers start.
const VENDOR_PATHS: &str = "kernel_operator kernel_tiling/ acl/ adv_api/ ascendc/ basic_api/ c_api/ graph/ impl/ lib/ \
    register/ simt_api/ std/ sys/ tensor_api/ micro_api/ reg_compute/ include/adv_api/ include/basic_api/ tiling/ utils/std/ utils/debug/";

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

/// Whether the names of a header that is not found are there all the same, from the prelude or the high-level API.
pub fn is_stood_for(include: &str, has_high_level_api: bool) -> bool {
    let is_high_level = ["adv_api/", "kernel_tiling/"].iter().any(|folder| include.contains(folder));
    include.contains("kernel_operator.h") || has_high_level_api && is_high_level
}

/// Some headers, and the functions on numbers that they declare.
const FUNCTIONS: [(&str, &str); 3] = [
    (
        "<cmath> <math.h>",
        "abs fabs fmod remainder fma fmax fmin fdim exp exp2 expm1 log log2 log10 log1p pow sqrt cbrt \
        hypot sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh erf erfc tgamma lgamma ceil floor \
        trunc round lround rint lrint nearbyint ldexp scalbn logb ilogb nextafter copysign isfinite isinf isnan signbit",
    ),
    ("<cstdlib> <stdlib.h>", "abs labs llabs div"),
    ("<numeric>", "gcd lcm"),
];

/// Whether one of some headers declares a function of this name, which takes numbers and is not modelled.
pub fn is_overloaded_by(name: &str, includes: &[String]) -> bool {
    let has = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
    FUNCTIONS.iter().any(|(headers, names)| includes.iter().any(|include| has(headers, include)) && has(names, name))
}

/// The macros that only including a header defines, each as it follows `#define`. Source often has a fallback for them.
pub fn macros_of(include: &str) -> &'static [&'static str] {
    match include {
        "<cmath>" | "<math.h>" => &[
            "INFINITY INFINITY",
            "NAN NAN",
            "HUGE_VALF INFINITY",
            "HUGE_VAL ((double)INFINITY)",
            "M_E 2.7182818284590452354",
            "M_LOG2E 1.4426950408889634074",
            "M_LOG10E 0.43429448190325182765",
            "M_LN2 0.69314718055994530942",
            "M_LN10 2.30258509299404568402",
            "M_PI 3.14159265358979323846",
            "M_PI_2 1.57079632679489661923",
            "M_PI_4 0.78539816339744830962",
            "M_1_PI 0.31830988618379067154",
            "M_2_PI 0.63661977236758134308",
            "M_2_SQRTPI 1.12837916709551257390",
            "M_SQRT2 1.41421356237309504880",
            "M_SQRT1_2 0.70710678118654752440",
        ],
        _ => &[],
    }
}

/// Whether a macro is the compiler's or the vendor's, so that no header of the user's defines it.
pub fn is_reserved(name: &str) -> bool {
    ["__", "ASC_", "ASCENDC_"].iter().any(|start| name.starts_with(start))
}

/// Whether the vendor's build sets a macro, for each variant of an operator.
pub fn is_set_by_build(name: &str) -> bool {
    name == "TILING_KEY" || ["ORIG_DTYPE_", "DTYPE_", "FORMAT_"].iter().any(|start| name.starts_with(start))
}
