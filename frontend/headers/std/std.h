// <cstddef> and <cstdint>.

//:: std

//: size_t int8_t uint8_t int16_t uint16_t int32_t uint32_t int64_t uint64_t
using ::size_t;
using ::int8_t;
using ::uint8_t;
using ::int16_t;
using ::uint16_t;
using ::int32_t;
using ::uint32_t;
using ::int64_t;
using ::uint64_t;

//: ptrdiff_t intptr_t uintptr_t
using ::ptrdiff_t;
using ::intptr_t;
using ::uintptr_t;

//: nullptr_t
using ::nullptr_t;

//: intmax_t uintmax_t
using ::intmax_t;
using ::uintmax_t;

//: int_least8_t uint_least8_t int_least16_t uint_least16_t int_least32_t uint_least32_t int_least64_t uint_least64_t
using ::int_least8_t;
using ::uint_least8_t;
using ::int_least16_t;
using ::uint_least16_t;
using ::int_least32_t;
using ::uint_least32_t;
using ::int_least64_t;
using ::uint_least64_t;

//: int_fast8_t uint_fast8_t int_fast16_t uint_fast16_t int_fast32_t uint_fast32_t int_fast64_t uint_fast64_t
using ::int_fast8_t;
using ::uint_fast8_t;
using ::int_fast16_t;
using ::uint_fast16_t;
using ::int_fast32_t;
using ::uint_fast32_t;
using ::int_fast64_t;
using ::uint_fast64_t;
