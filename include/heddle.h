// Heddle: compiles CUDA C++ for NVIDIA GPUs, AMD GPUs and systolic arrays.
#pragma once

#define HEDDLE_VERSION "0.1.0"
