"""What raising a large kernel costs."""

from .common import DEVICE_ONLY, HEDDLE, ROOT, Bench, table

SIZE = 4096
LAUNCHES = {
    "raise/gemm_regtile_2d": f"<<<64x64, 256>>>(a, b, c, {SIZE}, {SIZE})",
    "kernels/sgemm_regtile": f"<<<32x32, 256>>>({SIZE}, {SIZE}, a, b, c)",
}


def cost(bench: Bench) -> None:
    command = [str(HEDDLE), "-arch=tpu", "--emit=tensor", *DEVICE_ONLY, "-o", "/dev/null"]
    rows = (
        [name, *bench.usage(*command, f"--launch={launch}", ROOT / f"tests/{name}.cu", runs=3)]
        for name, launch in LAUNCHES.items()
    )
    table(f"Source to tensor program, {SIZE}^3 (measured)", ["Program", "CPU ms", "MB"], rows)
