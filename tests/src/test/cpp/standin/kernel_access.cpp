#include "kernel_access.h"

#include "block.h"
#include "memory.h"

namespace {

Allocation* recent;

struct SourceLocation {
  const char* file;
  unsigned line, column;
};

void check(Address at, size_t bytes, Access access) {
  if (at - fiberStacks < MAX_THREADS * STACK_BYTES) return;
  const ModuleLayout& module = *runningLaunch->module;
  if (at >= (Address)module.start && at + bytes <= (Address)module.end) {
    sharedMemoryUsed = true;
    return;
  }
  guard([&] {
    if (!recent || !recent->holds(at, bytes)) {
      recent = &reachable(*runningTask->stream->context, at, bytes, ILLEGAL_ADDRESS);
    }
    recent->touch(at, bytes, access);
  });
}

void rejectAt(const SourceLocation& at, Status status, const char* what) {
  guard([&] { reject(status, "%s at %s:%u", what, at.file, at.line); });
}

}  // namespace

void forgetRecentAllocation() { recent = nullptr; }

#define CHECKS(bytes)                                                 \
  API void __tsan_read##bytes(Address at) { check(at, bytes, READ); } \
  API void __tsan_write##bytes(Address at) { check(at, bytes, WRITE); }
CHECKS(1)
CHECKS(2)
CHECKS(4)
CHECKS(8)
CHECKS(16)

API void __tsan_read_range(Address at, size_t bytes) { check(at, bytes, READ); }
API void __tsan_write_range(Address at, size_t bytes) { check(at, bytes, WRITE); }
API void __tsan_init() {}

API void __ubsan_handle_type_mismatch_v1_abort(const SourceLocation& at) {
  rejectAt(at, MISALIGNED_ADDRESS, "misaligned access");
}

API void __ubsan_handle_out_of_bounds_abort(const SourceLocation& at) {
  rejectAt(at, ILLEGAL_ADDRESS, "out of bounds: an index into a shared or local array");
}

API void __ubsan_handle_divrem_overflow_abort(const SourceLocation& at) {
  rejectAt(at, LAUNCH_FAILED, "integer division by zero");
}
