// Extended lambdas: those that host code writes and device code runs.
#pragma once
#include "host/reader.h"

// Returns whether there were any; `tokens` is then the new array, and the reader is spent.
bool host_hoist_lambdas(Reader *reader, bool for_host, Tokens *tokens);
