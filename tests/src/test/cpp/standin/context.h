// Devices and their primary contexts.
#pragma once

#include "call.h"

struct Stream;

struct Context : Object {
  int device = 0;
  int retains = 0;
  size_t allocated = 0;
  int stickyError = 0;  // once work has failed, so does every later call
  Stream* defaultStream = nullptr;
  void release() override;
};

extern thread_local Context* currentContext;

// The calling thread's context, which must be alive and well.
Context& current();
void requireCurrent(const Object&, Status invalid = INVALID_CONTEXT);

// Compute capability times ten.
inline int capability() { return setting("capability", 80); }
inline size_t deviceMemory() { return setting("memory", 16L << 30); }

// Finds an object that belongs to the calling thread's context.
template <class T>
T& findHere(Handle handle, Status invalid = INVALID_HANDLE) {
  T& object = find<T>(handle, invalid);
  requireCurrent(object);
  return object;
}
