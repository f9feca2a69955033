// Matrix operations.
#include "be_amdgcn/select/select.h"

void select_matrix(Selector *s, IrRef ref) {
  const IrInst *inst = ir_inst(s->ir, ref);
  diag_fatal(s->fn->module->compilation, inst->loc, "'%s' is not supported on %s",
             ir_ops[inst->op].name, amd_chips[s->chip].name);
}
