// Programs include this name; what it stands for is in the header below.
#pragma once
#include "nvtx3/nvToolsExt.h"
