// The backend for AMD GPUs. docs/amdgcn.md describes its stages.
#pragma once
#include "ir/target.h"

extern const Backend amd_backend;
