// The arithmetic of #if, and what is skipped.
#define D defined(D) && defined D
#if -1 < 0u || -1 >> 70 != -1 || 1 << 63 > 0 || (0 ? 1u : -1) < 0 || -7 / 2 != -3 || -7 % 2 != -1
wrong
#elif 0 && 1 / 0 || (1 || 1 % 0) && (1 ? 2 : 1 / 0) == 2
right
#elif 1 / 0
#endif
#if 'a' == 97 && '\377' < 0 && 'ab' == 0x6162 && L'\x100' == 256 && 0b11 + 017 + 1'000ull == 1018
numbers
#endif
#if true and not false && unknown == 0 && (1, 2) == 2 && compl 0 == -1 && D
words
#endif
#if 0
don't stop at "/*" or at
/*
#endif
*/
R"(
#endif
)"
#if nonsense (
#else
#endif
#frob
#else
last
%:endif
#if __has_include(<stdio.h>) && !__has_include("absent.h") && defined __has_include
includes
#endif
#if __has_builtin(__builtin_expect) && !__has_builtin(frob) && __has_builtin(__builtin_ffs)
builtins __has_cpp_attribute(nodiscard) __has_attribute(packed)
#endif
#ifdef __has_feature
features
#endif
__cplusplus __GNUC__ __SIZEOF_POINTER__ __BYTE_ORDER__
