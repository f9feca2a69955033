"""Compiles a kernel through libheddle, and prints its assembly: python3 embed.py gfx942"""

import ctypes
import sys
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_void_p

SOURCE = b"""
extern "C" __global__ void scale(float *data, float factor) { data[threadIdx.x] *= factor; }
"""
OUTPUT_ASSEMBLY = 1


class File(ctypes.Structure):
    _fields_ = [("path", c_char_p), ("data", c_char_p), ("size", c_size_t), ("language", c_int)]


class Job(ctypes.Structure):
    """The first members of HeddleJob. Its size tells the library that the rest are defaults."""

    _fields_ = [
        ("size", c_size_t),
        ("target", c_char_p),
        ("output", c_int),
        ("sources", POINTER(File)),
        ("source_count", c_size_t),
    ]


def assembly(source: bytes, target: str) -> str:
    heddle = ctypes.CDLL("libheddle.so.0")
    heddle.heddle_compile.restype = c_void_p
    heddle.heddle_output.restype = heddle.heddle_log.restype = c_char_p
    file = File(b"scale.cu", source, len(source))
    job = Job(ctypes.sizeof(Job), target.encode(), OUTPUT_ASSEMBLY, ctypes.pointer(file), 1)
    result = c_void_p(heddle.heddle_compile(ctypes.byref(job)))
    text: bytes | None = heddle.heddle_output(result, None)
    log: bytes = heddle.heddle_log(result)
    heddle.heddle_free(result)
    if text is None:
        sys.exit(log.decode().rstrip())
    return text.decode()


print(assembly(SOURCE, sys.argv[1] if len(sys.argv) > 1 else "sm_90"), end="")
