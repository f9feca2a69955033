// Properties of classes that follow from their declarations.
#include <type_traits>

struct Shape { __device__ virtual int sides() = 0; };
struct Square : Shape { __device__ int sides() final { return 4; } };
struct Unfinished : Shape {};
struct Repeated : Square, Unfinished {};
struct Left : virtual Shape { __device__ int sides() override { return 3; } };
struct Right : virtual Shape {};
struct Shared : Left, Right {};

typedef __align__(16) struct { float v[4]; } Quad;
struct Padded { char c; Quad q; };
class [[nodiscard]] __attribute__((packed)) Packed { char c; int i; };
enum __attribute__((packed)) Small { one = 1 };

class Owner {
  struct Handle { int id; };
  template <class T> friend __device__ constexpr typename T::Handle acquire();
  friend __device__ constexpr int release(Owner) { return 1; }
  friend __device__ constexpr int release(Owner);
};
template <class T> __device__ constexpr typename T::Handle acquire() { return {2}; }

__device__ void check() {
  static_assert(acquire<Owner>().id == 2 && release(Owner()) == 1);
  static_assert(std::is_abstract_v<Repeated> && !std::is_abstract_v<Shared> && std::is_abstract_v<Right>);
  static_assert(alignof(Quad) == 16 && sizeof(Padded) == 32 && sizeof(Packed) == 5 && sizeof(Small) == 1);
}
