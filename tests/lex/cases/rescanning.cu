// Which names may expand again, and when.
#define self self + 1
#define ping pong
#define pong ping
#define id(x) x
#define twice(x) x x
#define call(f, x) f(x)
#define late id
#define open id(
#define tail(a) a * next
#define next(a) tail(a)
#define nothing
#define defer(m) m nothing
#define again() loop
#define loop(x) x defer(again)()(x)
self ping pong id(self) id(id)(1) id(id(id(2))) twice(twice(a)) call(twice, 1 nothing) id;
late(3) late
(4) open 5) tail(2)(9) id nothing (6) id(loop(7)) id(id(loop(8)))
id((a, b)) id() id(
#ifdef self
  kept
#else
  dropped
#endif
)
#define int long
int id(int) __COUNTER__ twice(__COUNTER__) __COUNTER__
#pragma push_macro("self")
#undef self
self
#pragma pop_macro("self")
self
