// How many turns a loop takes.
#pragma once
#include "opt/facts.h"
#include "opt/loop.h"

// Runs the arithmetic that decides an exit, and returns how often the header is entered at most,
// or 0 if that is unknown or over `limit`. Sums are taken not to overflow, so the answer is a
// guide, and code must be right whatever it is.
uint32_t opt_simulate_trips(Opt *opt, const OptLoop *loop, uint32_t limit);

typedef struct OptTripRange {
  uint64_t least, most; // `most` is 0 if unknown
} OptTripRange;

// Certain bounds on the turns until the latch's test fails.
OptTripRange opt_trip_range(OptFacts *facts, const OptCounter *counter);
