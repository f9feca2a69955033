// The host's side of the mailbox, for the simulator and for real devices alike.
#pragma once
#include "be_amdgcn/object/mailbox.h"
#include "rt/sim/heap.h"

typedef struct HostCallCopy HostCallCopy;

typedef struct HostCalls {
  AmdMailbox *mailbox;
  SimHeap *heap;
  SimMemory *memory;
  _Atomic SimError *error; // set by a failed assertion or a bad free, before it is answered
  AmdMailboxState call;    // in progress
  HostCallCopy *copies;    // what its thread has sent so far
  SimFault fault;          // what went wrong
} HostCalls;

// Answers the mailbox if a thread is waiting, and says whether one was. One caller at a time.
bool host_calls_serve(HostCalls *calls);

// Forgets a call whose thread will never return.
void host_calls_forget(HostCalls *calls);
