// Texture and surface references.
#pragma once
#include "host/reader.h"

// Returns whether there were any; then `tokens` are the new ones, and the reader is spent.
bool host_qualify_references(Reader *reader, bool for_host, Tokens *tokens);
