// host_runner LIBRARY BLOCKS THREADS KERNEL...: the same as device_runner, for kernels compiled as
// plain C++. Each thread of a block is a coroutine that runs until it has to wait for others.
// Nothing is printed for a kernel that crashes or runs too long.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <map>

#include "host.hpp"

Index threadIdx, blockIdx;

// A simulator takes hundreds of times as long over one thread.
constexpr int kMicrosecondsPerThread = 5000;

static ucontext_t scheduler, contexts[kThreads];
static bool done[kThreads];
static u32 running;

static void yield() { swapcontext(&contexts[threadIdx.x], &scheduler); }

// Where a set of threads meets. Each meeting's values stay readable until the next is over.
struct Meeting {
  u32 arrived, generation;
  u64 values[2][kThreads];

  // `expected` falls if threads exit.
  const u64 *join(const u32 &expected, u64 value) {
    const u32 mine = generation;
    if (!arrived++)
      for (u64 &other : values[mine % 2]) other = 0;
    values[mine % 2][threadIdx.x] = value;
    for (; generation == mine; yield())
      if (arrived == expected) arrived = 0, generation++;
    return values[mine % 2];
  }
};

int __syncthreads_count(bool vote) {
  static Meeting block;
  const u64 *votes = block.join(running, vote);
  int count = 0;
  for (u32 i = 0; i < kThreads; i++) count += votes[i];
  return count;
}

const u64 *gather(u32 mask, u64 value) {
  static std::map<u32, Meeting> warps[kThreads / 32];
  const u32 warp = threadIdx.x / 32;
  return warps[warp][mask].join(__builtin_popcount(mask), value) + warp * 32;
}

static void (*kernel)(PARAMETERS);
static Memory memory;
static Launch launch(&memory);

static void run_thread() {
  kernel(launch.memory, launch.seed, launch.source, launch.sink, launch.given);
  done[threadIdx.x] = true;
  running--;
}

static void run_block(u32 threads) {
  static char stacks[kThreads][1 << 20];
  for (u32 t = 0; t < threads; t++) {
    getcontext(&contexts[t]);
    contexts[t].uc_stack = {stacks[t], 0, sizeof stacks[t]};
    contexts[t].uc_link = &scheduler;
    makecontext(&contexts[t], run_thread, 0);
    done[t] = false;
  }
  for (running = threads; running;)
    for (threadIdx.x = 0; threadIdx.x < threads; threadIdx.x++)
      if (!done[threadIdx.x]) swapcontext(&scheduler, &contexts[threadIdx.x]);
}

int main(int count, char **words) {
  void *library = dlopen(words[1], RTLD_NOW);
  if (!library) return puts(dlerror()), 1;
  const u32 blocks = atoi(words[2]), threads = atoi(words[3]);
  for (int i = 4; i < count; i++) {
    if (fork()) {
      wait(nullptr);
      continue;
    }
    const itimerval limit = {{}, {0, int(blocks * threads) * kMicrosecondsPerThread}};
    setitimer(ITIMER_VIRTUAL, &limit, nullptr);
    kernel = (decltype(kernel))dlsym(library, words[i]);
    for (blockIdx.x = 0; blockIdx.x < blocks; blockIdx.x++) run_block(threads);
    printf("%s %llx\n", words[i], launch.digest());
    return 0;
  }
}
