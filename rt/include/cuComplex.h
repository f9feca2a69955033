// Complex numbers, unless one of NVIDIA's libraries has included the copy that lies beside it.
#ifndef CU_COMPLEX_H_
#include "heddle/complex.h"
#endif
