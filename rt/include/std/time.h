// <time.h> for the device pass.
#pragma once

#define CLOCKS_PER_SEC 1000000L

typedef long clock_t;
typedef long time_t;
