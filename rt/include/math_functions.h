// Programs include this name; what it stands for is in the header below.
#pragma once
#include "cuda_runtime.h"
