// Finds extended lambdas.
#include "host/lambda.h"

bool host_hoist_lambdas(Reader *reader, Tokens *tokens) {
  (void)reader, (void)tokens;
  return false;
}
