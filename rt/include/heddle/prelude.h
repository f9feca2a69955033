// What the device pass reads before a program's first line: the names that nvcc provides unasked.
#pragma once
#include <heddle/builtins.h>

#include <assert.h>
#include <bits/min_max.h>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits.h>
#include <limits>
#include <new>
#include <time.h>
#include <utility>

#include <cuda_runtime.h>
