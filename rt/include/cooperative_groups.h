// Cooperative groups: the grid, the block, and the parts of a warp.
#pragma once
#define _COOPERATIVE_GROUPS_H_
#include <cuda_runtime.h>

namespace cooperative_groups {

namespace details {
__device__ unsigned lane() __HEDDLE_OP("special.lane");

__device__ inline unsigned rank_in_block() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
__device__ inline unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }
__device__ inline unsigned rank_among(unsigned members) {
  return __popc(members & ((1u << lane()) - 1));
}

// Applies `move` to each word of a value of any type.
template <class T, class Move> __device__ T move_words(const T &value, Move move) {
  unsigned words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof value);
#pragma unroll
  for (unsigned i = 0; i < sizeof words / 4; i++) words[i] = move(words[i]);
  T moved = value;
  __builtin_memcpy(&moved, words, sizeof moved);
  return moved;
}

// NVIDIA's driver gives each cooperative launch a word for its barrier. AMD's runs one such launch
// at a time, so there one variable serves them all.
__device__ inline unsigned *grid_barrier() {
#if defined(__HEDDLE_TARGET_PTX__) && defined(__CUDA_ARCH__)
  unsigned high, low;
  asm("mov.u32 %0, %%envreg1; mov.u32 %1, %%envreg2;" : "=r"(high), "=r"(low));
  unsigned *workspace = (unsigned *)((unsigned long long)high << 32 | low);
  return workspace ? workspace + 1 : nullptr;
#else
  static unsigned arrivals;
  return &arrivals;
#endif
}

// The blocks' arrivals add up to 2^31, so the last one flips the top bit and clears the rest.
__device__ inline void sync_grid() {
  unsigned *arrivals = grid_barrier();
  if (!arrivals) __trap();
  __syncthreads();
  if (rank_in_block() == 0) {
    const unsigned others = gridDim.x * gridDim.y * gridDim.z - 1;
    __threadfence();
    const unsigned before =
        atomicAdd(arrivals, blockIdx.x | blockIdx.y | blockIdx.z ? 1 : 0x80000000 - others);
    while (!((before ^ *(volatile unsigned *)arrivals) >> 31)) __nanosleep(20);
    __threadfence();
  }
  __syncthreads();
}
} // namespace details

// Any group. The classes below hide these members with ones that need no test.
class thread_group {
protected:
  enum kind : unsigned char { in_warp, block, grid } __kind;
  unsigned __members; // of the warp

  __device__ thread_group(kind which, unsigned members = 0) : __kind(which), __members(members) {}
  friend __device__ thread_group tiled_partition(const thread_group &, unsigned);

public:
  __device__ unsigned long long num_threads() const {
    if (__kind == in_warp) return __popc(__members);
    return details::block_size() *
           (__kind == block ? 1 : (unsigned long long)gridDim.x * gridDim.y * gridDim.z);
  }
  __device__ unsigned long long size() const { return num_threads(); }
  __device__ unsigned long long thread_rank() const {
    if (__kind == in_warp) return details::rank_among(__members);
    const unsigned long long blocks =
        ((unsigned long long)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    return details::rank_in_block() + (__kind == block ? 0 : blocks * details::block_size());
  }
  __device__ void sync() const {
    if (__kind == in_warp)
      __syncwarp(__members);
    else if (__kind == block)
      __syncthreads();
    else
      details::sync_grid();
  }
};

class grid_group : public thread_group {
  __device__ grid_group() : thread_group(grid) {}
  friend __device__ grid_group this_grid();

public:
  __device__ bool is_valid() const { return details::grid_barrier() != nullptr; }
  static __device__ void sync() { details::sync_grid(); }
  static __device__ unsigned long long num_blocks() {
    return (unsigned long long)gridDim.x * gridDim.y * gridDim.z;
  }
  static __device__ unsigned long long block_rank() {
    return ((unsigned long long)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  static __device__ unsigned long long num_threads() {
    return num_blocks() * details::block_size();
  }
  static __device__ unsigned long long size() { return num_threads(); }
  static __device__ unsigned long long thread_rank() {
    return block_rank() * details::block_size() + details::rank_in_block();
  }
  static __device__ dim3 dim_blocks() { return gridDim; }
  static __device__ dim3 group_dim() { return gridDim; }
  static __device__ dim3 block_index() { return blockIdx; }
  static __device__ dim3 dim_threads() {
    return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
  }
  static __device__ dim3 thread_index() {
    return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
            blockIdx.z * blockDim.z + threadIdx.z};
  }
};

class thread_block : public thread_group {
  __device__ thread_block() : thread_group(block) {}
  friend __device__ thread_block this_thread_block();

public:
  static __device__ void sync() { __syncthreads(); }
  static __device__ unsigned num_threads() { return details::block_size(); }
  static __device__ unsigned size() { return num_threads(); }
  static __device__ unsigned thread_rank() { return details::rank_in_block(); }
  static __device__ dim3 group_index() { return blockIdx; }
  static __device__ dim3 thread_index() { return threadIdx; }
  static __device__ dim3 dim_threads() { return blockDim; }
  static __device__ dim3 group_dim() { return blockDim; }
};

// Any threads of one warp, ranked in the order of their lanes.
class coalesced_group : public thread_group {
  unsigned __meta_rank, __meta_size;

  // The bits of the members' lanes, moved together.
  __device__ unsigned __by_rank(unsigned lanes) const {
    unsigned packed = 0, bit = 1;
    for (unsigned rest = __members; rest; rest &= rest - 1, bit <<= 1)
      packed |= lanes & rest & -rest ? bit : 0;
    return packed;
  }

public:
  __device__ explicit coalesced_group(unsigned members, unsigned meta_rank = 0,
                                      unsigned meta_size = 1)
      : thread_group(in_warp, members), __meta_rank(meta_rank), __meta_size(meta_size) {}

  __device__ unsigned __mask() const { return __members; }
  __device__ void sync() const { __syncwarp(__members); }
  __device__ unsigned num_threads() const { return __popc(__members); }
  __device__ unsigned size() const { return num_threads(); }
  __device__ unsigned thread_rank() const { return details::rank_among(__members); }
  __device__ unsigned meta_group_rank() const { return __meta_rank; }
  __device__ unsigned meta_group_size() const { return __meta_size; }

  // A rank outside the group gives the thread its own value.
  template <class T> __device__ T shfl(T value, unsigned rank) const {
    const unsigned lane = rank >= size()     ? details::lane()
                          : __members == ~0u ? rank
                                             : __fns(__members, 0, rank + 1);
    return details::move_words(value,
                               [&](unsigned word) { return __shfl_sync(__members, word, lane); });
  }
  template <class T> __device__ T shfl_up(T value, unsigned delta) const {
    return shfl(value, thread_rank() - delta);
  }
  template <class T> __device__ T shfl_down(T value, unsigned delta) const {
    return shfl(value, thread_rank() + delta);
  }
  __device__ int any(int predicate) const { return __any_sync(__members, predicate); }
  __device__ int all(int predicate) const { return __all_sync(__members, predicate); }
  __device__ unsigned ballot(int predicate) const {
    return __by_rank(__ballot_sync(__members, predicate));
  }
  template <class T> __device__ unsigned match_any(T value) const {
    return __by_rank(__match_any_sync(__members, value));
  }
  template <class T> __device__ unsigned match_all(T value, int &same) const {
    return __by_rank(__match_all_sync(__members, value, &same));
  }
};

template <unsigned Size, class Parent = void> class thread_block_tile;

#define __TILE_SHUFFLE(name, Lane)                                                                 \
  template <class T> __device__ T name(T value, Lane lane) const {                                 \
    return details::move_words(                                                                    \
        value, [=](unsigned word) { return __##name##_sync(__mask(), word, lane, Size); });        \
  }

// `Size` neighbouring lanes.
template <unsigned Size, bool = (Size > 32)> class __tile : public thread_group {
  unsigned __meta_rank, __meta_size;

  static __device__ unsigned __first_lane() { return details::lane() & 31 & -Size; }

public:
  __device__ __tile(unsigned meta_rank, unsigned meta_size)
      : thread_group(in_warp, __mask()), __meta_rank(meta_rank), __meta_size(meta_size) {}
  __device__ operator coalesced_group() const {
    return coalesced_group(__mask(), __meta_rank, __meta_size);
  }

  template <class Parent> static __device__ void __begin(const Parent &) {}
  static __device__ unsigned __mask() { return ~0u >> (32 - Size) << __first_lane(); }
  static __device__ void sync() { __syncwarp(__mask()); }
  static __host__ __device__ constexpr unsigned num_threads() { return Size; }
  static __host__ __device__ constexpr unsigned size() { return Size; }
  static __device__ unsigned thread_rank() { return details::lane() % Size; }
  __device__ unsigned meta_group_rank() const { return __meta_rank; }
  __device__ unsigned meta_group_size() const { return __meta_size; }

  __TILE_SHUFFLE(shfl, int)
  __TILE_SHUFFLE(shfl_up, unsigned)
  __TILE_SHUFFLE(shfl_down, unsigned)
  __TILE_SHUFFLE(shfl_xor, unsigned)
  __device__ int any(int predicate) const { return __any_sync(__mask(), predicate); }
  __device__ int all(int predicate) const { return __all_sync(__mask(), predicate); }
  __device__ unsigned ballot(int predicate) const {
    return (__ballot_sync(__mask(), predicate) & __mask()) >> __first_lane();
  }
  template <class T> __device__ unsigned match_any(T value) const {
    return __match_any_sync(__mask(), value) >> __first_lane();
  }
  template <class T> __device__ unsigned match_all(T value, int &same) const {
    return __match_all_sync(__mask(), value, &same) >> __first_lane();
  }
};

// Several warps, which meet in shared memory.
template <unsigned Size> class __tile<Size, true> {
  unsigned __meta_rank, __meta_size;

  static __device__ unsigned *__arrivals() {
    __shared__ unsigned counts[1024 / Size];
    return counts + details::rank_in_block() / Size;
  }

public:
  __device__ __tile(unsigned meta_rank, unsigned meta_size)
      : __meta_rank(meta_rank), __meta_size(meta_size) {}

  // Earlier tiles of this size may still be using the count.
  template <class Parent> static __device__ void __begin(const Parent &parent) {
    parent.sync();
    if (thread_rank() == 0) *__arrivals() = 0;
    parent.sync();
  }

  // Combines the values of the threads for which `gives` holds, one in each of the first `warps`.
  template <class T, class Operation>
  static __device__ T __fold(T value, bool gives, unsigned warps, Operation &&operation) {
    __shared__ unsigned char slots[32][sizeof(T)] __attribute__((aligned(alignof(T))));
    const unsigned warp = details::rank_in_block() / 32, first = warp & -(Size / 32);
    if (gives) __builtin_memcpy(slots[warp], &value, sizeof value);
    sync();
    for (unsigned i = 0; i < warps; i++)
      value = i ? operation(value, *(const T *)slots[first + i]) : *(const T *)slots[first];
    sync();
    return value;
  }

  static __device__ void sync() {
    __syncwarp();
    if (details::lane() == 0) {
      __threadfence_block();
      const unsigned round = atomicAdd_block(__arrivals(), 1) / (Size / 32);
      while (*(volatile unsigned *)__arrivals() / (Size / 32) == round) __nanosleep(20);
      __threadfence_block();
    }
    __syncwarp();
  }
  static __host__ __device__ constexpr unsigned num_threads() { return Size; }
  static __host__ __device__ constexpr unsigned size() { return Size; }
  static __device__ unsigned thread_rank() { return details::rank_in_block() % Size; }
  __device__ unsigned meta_group_rank() const { return __meta_rank; }
  __device__ unsigned meta_group_size() const { return __meta_size; }

  // All must name the same rank.
  template <class T> __device__ T shfl(T value, unsigned rank) const {
    value = __tile<32>(0, 1).shfl(value, rank % 32);
    return __fold(value, details::lane() == 0, rank % Size / 32 + 1, [](T, T last) { return last; });
  }
  __device__ int any(int predicate) const {
    return __fold(__any_sync(~0u, predicate), details::lane() == 0, Size / 32,
                  [](int a, int b) { return a | b; });
  }
  __device__ int all(int predicate) const { return !any(!predicate); }
};

template <unsigned Size> class thread_block_tile<Size, void> : public __tile<Size> {
  static_assert(Size && !(Size & (Size - 1)), "a tile's size must be a power of two");

public:
  __device__ thread_block_tile(unsigned meta_rank, unsigned meta_size)
      : __tile<Size>(meta_rank, meta_size) {}
};

// NVIDIA's wide tiles take their shared memory from the program. These have their own.
template <unsigned MaxBlockSize = 1024> struct block_tile_memory {};

template <unsigned Size, class Parent>
class thread_block_tile : public thread_block_tile<Size, void> {
public:
  __device__ thread_block_tile(unsigned meta_rank, unsigned meta_size)
      : thread_block_tile<Size, void>(meta_rank, meta_size) {}
};

__device__ inline grid_group this_grid() { return grid_group(); }
__device__ inline thread_block this_thread_block() { return thread_block(); }
template <unsigned Size> __device__ thread_block this_thread_block(block_tile_memory<Size> &) {
  return this_thread_block();
}
__device__ inline coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }
__device__ inline thread_block_tile<1> this_thread() {
  return {details::rank_in_block(), details::block_size()};
}

template <unsigned Size, class Parent>
__device__ thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
  __tile<Size>::__begin(parent);
  return {unsigned(parent.thread_rank()) / Size,
          (unsigned(parent.num_threads()) + Size - 1) / Size};
}

__device__ inline coalesced_group tiled_partition(const coalesced_group &parent, unsigned size) {
  const unsigned tile = parent.thread_rank() / size;
  return coalesced_group(__match_any_sync(parent.__mask(), tile), tile,
                         (parent.size() + size - 1) / size);
}

__device__ inline thread_group tiled_partition(const thread_group &parent, unsigned size) {
  if (!size || size > 32 || size & (size - 1)) __trap();
  if (parent.__kind == thread_group::in_warp)
    return tiled_partition(coalesced_group(parent.__members), size);
  const unsigned first = details::rank_in_block() & -size, left = details::block_size() - first;
  return thread_group(thread_group::in_warp, ~0u >> (32 - (left < size ? left : size))
                                                        << first % 32);
}

template <unsigned Size>
__device__ thread_group tiled_partition(const thread_block_tile<Size> &parent, unsigned size) {
  return tiled_partition(coalesced_group(parent.__mask()), size);
}

template <class Group> __device__ coalesced_group binary_partition(const Group &parent, bool side) {
  const unsigned chosen = __ballot_sync(parent.__mask(), side) & parent.__mask();
  return coalesced_group(side ? chosen : chosen ^ parent.__mask(), side,
                         chosen && chosen != parent.__mask() ? 2 : 1);
}

// The parts are ranked by their first lanes.
template <class Group, class Label>
__device__ coalesced_group labeled_partition(const Group &parent, Label label) {
  const unsigned members = __match_any_sync(parent.__mask(), (unsigned long long)label),
                 first = members & -members;
  const unsigned leaders =
      __ballot_sync(parent.__mask(), first == 1u << details::lane()) & parent.__mask();
  return coalesced_group(members, __popc(leaders & (first - 1)), __popc(leaders));
}

template <class Group> __device__ void sync(const Group &group) { group.sync(); }
template <class Group> __device__ auto thread_rank(const Group &group) {
  return group.thread_rank();
}
template <class Group> __device__ auto group_size(const Group &group) {
  return group.num_threads();
}

template <class Group, class Function, class... Args>
__device__ void invoke_one(const Group &group, Function &&function, Args &&...args) {
  if (group.thread_rank() == 0) function(static_cast<Args &&>(args)...);
}

template <class Group, class Function, class... Args>
__device__ auto invoke_one_broadcast(const Group &group, Function &&function, Args &&...args) {
  decltype(function(static_cast<Args &&>(args)...)) result = {};
  if (group.thread_rank() == 0) result = function(static_cast<Args &&>(args)...);
  return group.shfl(result, 0);
}

} // namespace cooperative_groups
