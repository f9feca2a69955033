// A random kernel of pure operations, and the value that the evaluator gives each in each thread.
#pragma once
#include "ir/build.h"

enum { BLOCKS = 12, THREADS = 8, ROWS = BLOCKS * THREADS, MAX_OPERANDS = 8, MAX_CELLS = 96 };

typedef struct Node Node;
struct Node {
  IrOperation operation; // IR_PHI takes a select's operands, and IR_LOAD those that were stored
  IrType type;
  IrRef ref;
  unsigned count;
  Node *operands[MAX_OPERANDS];
  uint64_t imm, values[ROWS];
  bool is_defined[ROWS];
};

// The kernel `k` takes an array of cells, each a word for every row. It reads an input from each
// cell whose node is an IR_PARAM, and stores the other nodes in theirs.
typedef struct Expressions {
  IrModule *module;
  Node *cells[MAX_CELLS];
  unsigned cell_count;
} Expressions;

Expressions expressions_generate(Compilation *compilation, uint64_t seed);

// Equal, but for the payloads of NaNs.
bool expression_same(IrType type, uint64_t a, uint64_t b);
