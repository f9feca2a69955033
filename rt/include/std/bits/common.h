// Stands for every known system header that has no device version: the basic typedefs and macros
// that any of them brings.
#pragma once
#include <cstddef>
#include <cstdint>
