"""Csmith's programs, as kernels of one thread."""

import random
import re
import subprocess
import tempfile

# Leaving features out at random finds more than having all of them in every program.
FEATURES = [
    "volatiles",
    "bitfields",
    "unions",
    "packed-struct",
    "jumps",
    "arrays",
    "divs",
    "consts",
]


def kernel(seed: int) -> str:
    """The kernel `k<seed>`, in a namespace with the program's functions and variables."""
    generator = random.Random(seed)
    options = [f"--no-{feature}" for feature in FEATURES if generator.random() < 0.2]
    options += ["--lang-cpp", "--cpp11", "--no-argc", "--concise", "--max-funcs", "5"]
    with tempfile.TemporaryDirectory() as folder:  # Csmith leaves a file where it runs
        command = ["csmith", "--seed", str(seed), *options]
        text = subprocess.run(
            command, capture_output=True, text=True, cwd=folder, check=True
        ).stdout
    text = re.sub(r"(?s)/\*.*?\*/", "", text)
    text = re.sub(r"(?m)^.*(csmith\.h|print_hash_value\)|_main_begin|crc32_gentab).*$", "", text)
    if re.search(r"&\w+(\[\d+\])*\.f", text):  # a pointer to a packed member would be misaligned
        text = re.sub(r"#pragma pack.*", "", text)
    # Csmith declares every function and global static, and no local.
    text = re.sub(r"(?m)^(?=static |.*& operator=)", "__device__ ", text)
    text = text.replace("int main (void)", "__device__ u64 checksum()")
    text = text.replace("int print_hash_value = 0;", "u64 digest = 0;")
    text = re.sub(r"platform_main_end.*\n *return 0;", "return digest;", text)
    lines = [line for line in text.splitlines() if line.strip()]
    entry = f'extern "C" __global__ void k{seed}(PARAMETERS)'
    lines.append(f"{entry} {{ memory->wide_counters[0] = checksum(); }} // keep")
    return "\n".join([f"namespace n{seed} {{ // keep", *lines, "} // keep\n"])
