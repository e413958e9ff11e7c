// Device and pinned memory. Every access by stream work is checked for bounds, and against the
// earlier accesses to the same word: two that no event or host wait orders are a race.
#pragma once

#include "stream.h"

using Address = uintptr_t;
enum Access { READ, WRITE };

struct Allocation : Object {
  Address base = 0;
  size_t size = 0;
  bool pinned = false;
  long writes = 0;  // by stream work

  Allocation(size_t size, bool pinned);
  void release() override;
  bool holds(Address at, size_t bytes) const {
    return at - base < size && bytes <= base + size - at;
  }
  void touch(Address, size_t bytes, Access);
  void setAccessible(bool);

 private:
  struct Word {
    Stamp writer, readers[2];
  };
  Word* words;
  bool accessible;
};

// The allocation that holds a range, which the context must be able to reach.
Allocation& reachable(Context&, Address, size_t bytes, Status invalid);

// Checks and records an access by the running task, and returns where the bytes are.
void* touch(Address, size_t bytes, Access);

// Overwrites both ends of a library's workspace, as using it would.
void scribble(Address, size_t bytes);

// Stream work runs while one of these lives. Afterwards, host code that reads device memory
// crashes.
struct DeviceAccess {
  ~DeviceAccess();
};
