// The runtime API, for C and C++.
#pragma once
#ifndef __CUDA_RUNTIME_API_H__
#define __CUDA_RUNTIME_API_H__ // programs test this name
#endif

#define CUDART_VERSION 13000

#include "driver_types.h"
#include "texture_types.h"
#include "heddle/runtime_calls.h"
