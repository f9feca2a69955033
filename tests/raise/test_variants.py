"""Random matrix products, some with a planted fault: each is refused or matches its threads.

HEDDLE_RAISE_SEED picks another batch. The data are small integers, so every sum is exact.
"""

import json
import os
import random

from support import HEDDLE, run

COUNT = 60
FAULTS = ["short", "long", "shifted", "edge", "no_barrier", "aliased", "overlapping"]

KERNEL = """
__global__ void k{number}(const {T} *a, const {T} *b, {S} *c, int m, int n, int depth) {{
  constexpr int TM = {tm}, TN = {tn}, TK = {tk}, RM = {rm}, RN = {rn};
  constexpr int WIDE = TN / RN, THREADS = TM / RM * WIDE;
  __shared__ {T} sa[TM][TK + {skew}], sb[TK][TN];
  const {I} id = threadIdx.x, x = id % WIDE, y = id / WIDE;
  const {I} across = (n + TN - 1) / TN, i0 = {row_block} * TM, j0 = {column_block} * TN;
  {S} sum[RM][RN] = {{}};
  for ({I} t = 0; t < depth; t += TK) {{
    for ({I} e = id; e < TM * TK; e += THREADS) {{
      const {I} i = i0 + e / TK, l = t + e % TK;
      sa[e / TK][e % TK] = i < m && l < depth ? a[{a_index}] : 0;
    }}
    for ({I} e = id; e < TK * TN; e += THREADS) {{
      const {I} l = t + e / TN, j = j0 + e % TN;
      sb[e / TN][e % TN] = l < depth && j < n ? b[{b_index}] : 0;
    }}
    {barrier}
    for (int l = 0; l < {steps}; l++)
      for (int r = 0; r < RM; r++)
        for (int s = 0; s < RN; s++) sum[r][s] += sa[{row}][l % TK] * sb[l % TK][{column}];
    __syncthreads();
  }}
  for (int r = 0; r < RM; r++)
    for (int s = 0; s < RN; s++) {{
      const {I} i = i0 + {row}, j = j0 + {column};
      {S} &out = c[i * (n + {gap}) + j];
      if (i < m && j {edge} n) out = {result};
    }}
}}
void test{number}() {{
  fill<{T}>(0), fill<{T}>(1), fill<{S}>(2);
  k{number}<<<dim3({grid}), {threads}>>>(({T} *)memory[0],
      ({T} *)memory[1], {c}, {m}, {n}, {depth});
  report();
}}
"""

PRELUDE = """
#include <cstdio>
constexpr int SIZE = 1 << 16;
char *memory[3];
template <class T> void fill(int which) {
  unsigned state = which + 1;
  for (int i = 0; i < SIZE / sizeof(T); i++)
    state = state * 1664525 + 1013904223, ((T *)memory[which])[i] = int(state >> 29) - 3;
}
void report() {
  unsigned long long hash = cudaDeviceSynchronize();
  for (char *part : memory)
    for (int i = 0; i < SIZE / 4; i++) {
      const unsigned word = ((unsigned *)part)[i];
      hash = hash * 1000003 + (word == 1u << 31 ? 0 : word); // a zero's sign may differ
    }
  printf("%llx\\n", hash);
}
"""


def variant(rng, number, fault):
    pick = rng.choice
    rm, rn, tk = pick([1, 2, 4]), pick([1, 2, 3]), pick([2, 4, 5, 8])
    tm, tn = rm * pick([2, 3, 8]), rn * pick([2, 4, 8])
    m, n, depth = (t * rng.randint(2, 3) - pick([0, 0, 1]) for t in (tm, tn, tk))
    down, across = -(-m // tm), -(-n // tn)
    grid, row_block, column_block = pick(
        [
            (f"{across}, {down}", "blockIdx.y", "blockIdx.x"),
            (f"{down}, {across}", "blockIdx.x", "blockIdx.y"),
            (f"{across * down}", "blockIdx.x / across", "blockIdx.x % across"),
        ]
    )
    element, total = pick([("float", "float"), ("float", "float"), ("signed char", "int")])
    output = {"aliased": "memory[0]", "overlapping": "(memory[1] + 16)"}.get(fault, "memory[2]")
    return KERNEL.format(
        T=element,
        S=total,
        I=pick(["int", "unsigned", "long"]),
        skew=pick([0, 1]),
        gap=pick([0, 0, 3]),
        a_index=pick(["i * depth + l", "i + l * m"]) + (" + (l > 2)" if fault == "shifted" else ""),
        b_index=pick(["l * n + j", "j * depth + l", "(depth - 1 - l) * n + j"]),
        row=pick(["y * RM + r", "y + r * (TM / RM)"]),
        column=pick(["x * RN + s", "x + s * WIDE"]),
        result=pick(["sum[r][s]", "2 * sum[r][s] + out", "sum[r][s] > 0 ? sum[r][s] : 0"]),
        barrier="" if fault == "no_barrier" else "__syncthreads();",
        steps={"short": "TK - 1", "long": "TK + 1"}.get(fault, "TK"),
        edge="<=" if fault == "edge" else "<",
        c=f"({total} *){output}",
        threads=tm // rm * (tn // rn),
        **dict(number=number, tm=tm, tn=tn, tk=tk, rm=rm, rn=rn, m=m, n=n, depth=depth),
        **dict(grid=grid, row_block=row_block, column_block=column_block),
    )


def test_variants_are_refused_or_match_threads(tmp_path):
    rng = random.Random(int(os.environ.get("HEDDLE_RAISE_SEED", "1")))
    faults = [FAULTS[i // 2 % len(FAULTS)] if i % 2 else None for i in range(COUNT)]
    calls = "".join(f"test{i}();" for i in range(COUNT))
    source, program, stats = tmp_path / "variants.cu", tmp_path / "variants", tmp_path / "stats"
    source.write_text(
        PRELUDE
        + "".join(variant(rng, i, fault) for i, fault in enumerate(faults))
        + f"int main() {{ for (char *&part : memory) cudaMallocManaged(&part, SIZE); {calls} }}\n"
    )
    run(HEDDLE, "-arch=tpu,sm_90", "--explain-raise", "-w", source, "-o", program)
    settings = {"HEDDLE_DEVICE": "sim", "HEDDLE_SIM_THREADS": 1}
    threads = run(program, env=settings | {"HEDDLE_TARGET": "sm_90"})
    tensors = run(program, env=settings | {"HEDDLE_TARGET": "tpu", "HEDDLE_STATS": stats})
    raised = [json.loads(line)["raised"] for line in stats.read_text().splitlines()]
    outcomes = zip(faults, raised, threads.stdout.split(), tensors.stdout.split(), strict=True)
    for number, (fault, operations, wanted, got) in enumerate(outcomes):
        assert got == wanted or not operations, f"variant {number} ({fault})"
        assert fault or "matmul" in operations, f"variant {number}\n{tensors.stderr}"
        assert fault != "no_barrier" or not operations, f"variant {number}"
