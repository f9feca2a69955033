// Splices, comments, literals and line numbers.
#def\
ine spl\
it 1\
2
split "a\
b" +\
+ /\
* comment *\
/ x // comment \
continued
.\
.\
. __LINE__
#define x replaced
R"d(x )" \
x)d" u8"x" L'x' 0x1p+x 1.e-x "s"_x x$ a<::b> <% %>
#define here __LINE__
here
#line 100 "other.cu"
here __FILE__
# 7 "marker.cu"
here __FILE__ __INCLUDE_LEVEL__
/* first */ # /* second
*/ define late 1
late
#
#define pair(a, b) a,\
  b
pair(1, 2)
