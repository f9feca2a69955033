"""Bugs for tools/plant-bugs to plant. Only running the compiled code can show them."""

from typing import NamedTuple


class Bug(NamedTuple):
    name: str
    target: str
    path: str
    right: str  # occurs once in the file
    wrong: str


BUGS = [
    Bug(
        "signed-division-as-unsigned",
        "sm_90",
        "src/opt/rules.def",
        "WHEN(SDIV(X, Y), UDIV(X, Y), AND(NOT_NEGATIVE(X), NOT_NEGATIVE(Y)))",
        "WHEN(SDIV(X, Y), UDIV(X, Y), NOT_NEGATIVE(Y))",
    ),
    Bug(
        "unrolled-loop-overruns",
        "sm_90",
        "src/opt/partial.c",
        "margin = counter->step * (plan->factor - 1);",
        "margin = counter->step * (plan->factor - 2);",
    ),
    Bug(
        "load-hoisted-past-store",
        "sm_90",
        "src/opt/hoist.c",
        "*write), &location)) return false;",
        "*write), &location)) break;",
    ),
    Bug(
        "accesses-joined-across-store",
        "sm_90",
        "src/opt/widen.c",
        "for (uint32_t i = low + 1; i < high; i++) {",
        "for (uint32_t i = low + 2; i < high; i++) {",
    ),
    Bug(
        "branch-assumes-too-much",
        "sm_90",
        "src/opt/conditions.c",
        "inst->op == (truth ? IR_AND : IR_OR)",
        "(inst->op == IR_AND || inst->op == IR_OR)",
    ),
    Bug(
        "fused-subtraction-negates-wrong-side",
        "sm_90",
        "src/opt/contract.c",
        "&args[side ? 1 : 2]",
        "&args[side ? 2 : 1]",
    ),
    Bug(
        "ptx-wide-product-of-a-wide-constant",
        "sm_90",
        "src/be_ptx/select_integer.c",
        "(fits || narrow(s, right, extension, &halves.right))",
        "(fits || !product->right.reg || narrow(s, right, extension, &halves.right))",
    ),
    Bug(
        "ptx-live-range-ends-early",
        "sm_90",
        "src/be_ptx/coalesce.c",
        "end = code->block_start[block + 1];",
        "end = code->block_start[block] + 1;",
    ),
    Bug(
        "amd-flat-access-not-awaited",
        "gfx1201",
        "src/be_amdgcn/finish/waits.c",
        "if (flat) issue(t, inst, SHARED,",
        "if (flat && !returns) issue(t, inst, SHARED,",
    ),
    Bug(
        "amd-stale-scalar-load",
        "gfx1201",
        "src/be_amdgcn/flow/uniform.c",
        "!(flow->values[ref] & FLOW_AFTER_WRITE)",
        "true",
    ),
    Bug(
        "amd-two-warps-share-a-vote",
        "gfx942",
        "src/be_amdgcn/flow/uniform.c",
        "of_warp = two_warps ? BOTH : 0;",
        "of_warp = two_warps ? FLOW_VECTOR : 0;",
    ),
    Bug(
        "amd-fused-operands-swapped",
        "gfx942",
        "src/be_amdgcn/mir/combine.c",
        'AMD_V_LSHL_OR_B32, "bac"',
        'AMD_V_LSHL_OR_B32, "abc"',
    ),
    Bug(
        "amd-signed-product-as-unsigned",
        "gfx1201",
        "src/be_amdgcn/mir/combine.c",
        "AMD_V_MUL_I32_I24, AMD_V_MAD_I32_I24",
        "AMD_V_MUL_I32_I24, AMD_V_MAD_U32_U24",
    ),
]
