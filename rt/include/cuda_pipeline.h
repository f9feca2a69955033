// The C interface to asynchronous copies.
#pragma once
#include <cuda_pipeline_primitives.h>
