// How device code has the host do printf, malloc, free and assert. One thread at a time holds the
// mailbox, which lies in memory that both sides see. The host cannot reach a thread's private or
// shared memory, so it asks the thread to copy whatever it must read.
#pragma once
#include <stdint.h>

// A module that makes host calls exports this pointer, and its loader sets it.
#define AMD_MAILBOX_SYMBOL "__heddle_mailbox_v1"

typedef enum AmdMailboxState {
  // The thread sets these, and sleeps until the host sets one of the others.
  AMD_MAILBOX_PRINTF = 1,
  AMD_MAILBOX_MALLOC,
  AMD_MAILBOX_FREE,
  AMD_MAILBOX_ASSERT,
  AMD_MAILBOX_COPIED,
  // Copy `size` bytes from the generic `address` to `data`; a string stops after its first zero.
  AMD_MAILBOX_COPY,
  AMD_MAILBOX_COPY_STRING,
  AMD_MAILBOX_DONE,
} AmdMailboxState;

typedef struct AmdMailbox {
  uint32_t state, size;
  uint64_t address; // and at last the result
  uint64_t arguments[4];
  uint32_t block[3], thread[3]; // of an assertion
  uint8_t data[184];
} AmdMailbox;
