// Finds the row kernel of a mnemonic.
#include "rt/sim/ptx/rows.h"

static const RowKernelEntry *search(const RowKernelEntry *entry, const char *mnemonic) {
  size_t length = strlen(mnemonic);
  for (; entry->kernel; entry++)
    for (const char *word = entry->mnemonics; *word; word = strchr(word, ' ') + 1)
      if (strncmp(word, mnemonic, length) == 0 && word[length] == ' ') return entry;
  return entry;
}

Op sim_ptx_row_operation(SimModule *module, const char *mnemonic) {
  // The text is a literal or an atom's, so its address stands for it.
  const RowKernelEntry *entry = map_get_pointer(&module->row_kernels, (uintptr_t)mnemonic);
  if (!entry) {
    entry = search(sim_ptx_integer_rows, mnemonic);
    if (!entry->kernel) entry = search(sim_ptx_float_rows, mnemonic);
    map_put_pointer(&module->compilation.arena, &module->row_kernels, (uintptr_t)mnemonic, entry);
  }
  return (Op){OP_ROWS, .few = entry->few, .kernel = entry->kernel};
}
