// A class may hold the host's containers beside what device code uses.
#include <memory>
#include <string>
#include <vector>

#include "../../programs/check.h"

template <class Store> struct Field {
  std::string name = "pressure";
  std::shared_ptr<int> owner;
  Store mirror;
  int *cells;
  __device__ int &operator[](int i) const { return cells[i]; }
};

template <class F> __global__ void fill(F field, const std::vector<std::string> *unused) {
  field[threadIdx.x] = threadIdx.x + !unused;
}

int main() {
  Buffer<int> cells(8);
  Field<std::vector<float>> field;
  field.cells = cells.dev;
  fill<<<1, 8>>>(field, nullptr);
  cells.download();
  for (int i = 0; i < 8; i++) CHECK_EQ(i, cells[i], i + 1);
  return pass();
}
