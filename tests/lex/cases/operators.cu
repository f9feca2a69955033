// #, ## and variadic macros.
#define str(...) #__VA_ARGS__
#define xstr(...) str(__VA_ARGS__)
#define cat(a, b) a##b
#define cat3(a, b, c) [a ## b ## c]
#define one 1
#define hashes # ## #
str(  a  +
  b ) str("q\n" '\'' \n) str() str(a,b , c) xstr(one+one - one) xstr(hashes) str(a/**/b)
cat(o, ne) cat(one, one) cat(,) cat(<, <=) cat(1e, +) cat(L, "w") cat(., 5) cat(a b, c d)
cat3(,,) cat3(a,,) cat3(,b,) cat3(,,c) cat3(a,,c) cat3(a,b,c) xstr(cat3(, b, c) cat(+,)+)
#define gnu(f, ...) g(f, ##__VA_ARGS__)
#define only(...) g(0, ##__VA_ARGS__)
#define named(f, rest...) g(f, ##rest) #rest
gnu(a) gnu(a,) gnu(a, one, c) only() only(1) named(a) named(a, b, c)
#define empty
#define opt(a, ...) f(a __VA_OPT__(,) __VA_ARGS__)
#define glue(a, ...) a ## __VA_OPT__(x a ## a) ## z
#define quote(a, ...) #__VA_OPT__(a  a##a (__VA_ARGS__))
opt(1) opt(1,) opt(1, empty) opt(1, 2, 3) glue(p) glue(p, 1) quote(one) quote(one, one)
#define wide(a) L ## #a
wide(text)
#define many(a, b, c, d, e, f, g, h, i, j, ...) j i a
#define count(...) many(__VA_ARGS__, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
count(a, b, c)
#define PRAGMA(x) _Pragma(#x)
a PRAGMA(omp critical "s") b
