// Device code beside host code that uses headers which the device pass never opens.
#include <iostream>
#include <map>
#include <string>
#include <vector>
using namespace std::literals;
using std::cout;
using Names = std::vector<std::string>;

struct Point {
  int x, y;
  Point(const std::vector<int> &v) : x(v[0]), y(v[1]) {}
  __host__ __device__ constexpr Point(int a, int b) : x(a), y(b) {}
  std::string text() const { return std::to_string(x); }
  operator std::string() const { return text(); }
  friend std::ostream &operator<<(std::ostream &out, const Point &p) { return out << p.x; }
  friend __device__ constexpr int operator<<(const Point &p, int n) { return p.x << n; }
};
struct Settings {
  std::map<int, Names> table;
  static constexpr int width = 32;
};
int size(const Names &names) { return int(names.size()); }
__device__ constexpr int size(Point) { return 2; }
template <class T> struct Code { static constexpr int value = 0; };
template <> struct Code<std::string> { static constexpr int value = 1; };
template <class T> struct Code<std::vector<T>> { static constexpr int value = 2; };
template <> struct Code<int> { static constexpr int value = 3; };
static_assert(sizeof(Names) > 1);
std::map<int, int> counts{{1, 2}}, others;
int guarded() try { throw 1; } catch (int) { return 0; }

__device__ void check() {
  static_assert((Point(1, 2) << 3) == 8 && size(Point(1, 2)) == 2 && Settings::width == 32);
  static_assert(Code<int>::value == 3 && Code<char>::value == 0);
}
