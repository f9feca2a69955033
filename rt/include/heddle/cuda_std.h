// cuda::std holds whatever std does, so the two name the same types on host and device.
#pragma once

namespace std {}
namespace cuda {
namespace std {
using namespace ::std;
} // namespace std
} // namespace cuda
