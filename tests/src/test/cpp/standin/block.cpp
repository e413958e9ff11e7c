#include "block.h"

#include <cstdlib>

#include "kernel_access.h"

#pragma GCC visibility push(default)
uint3 threadIdx, blockIdx, blockDim, gridDim;
#pragma GCC visibility pop

const Launch* runningLaunch;
uintptr_t fiberStacks = (uintptr_t)aligned_alloc(64, MAX_THREADS* STACK_BYTES);
bool sharedMemoryUsed;

// Saves the callee-saved registers on this stack, and restores those on the other. swapcontext
// would do, but for the system call that it makes each time.
extern "C" void standin_switch_stack(void** save, void* restore);
asm(R"(
  .pushsection .text
  .hidden standin_switch_stack
  .globl standin_switch_stack
standin_switch_stack:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  pop %rax
  jmp *%rax
  .popsection
)");

namespace {

constexpr int WARP = 32;
constexpr int SAVED_REGISTERS = 6;

struct Fiber {
  enum { READY, AT_BARRIER, AT_EXCHANGE, DONE } state;
  void* stack;
  uint3 index;
  int line;
  WarpExchange exchange;
  unsigned mask;
  int source;
  unsigned long long offered, received;
};

Fiber fibers[MAX_THREADS];
Fiber* running;
void* schedulerStack;
std::vector<void*> argumentPointers;
Status failure;

// Flips with each block and launch: a correct kernel cannot tell, and a racy one can.
bool backwards;

unsigned long long suspend(decltype(Fiber::state) state) {
  Fiber* self = running;
  self->state = state;
  standin_switch_stack(&self->stack, schedulerStack);
  return self->received;
}

void threadMain() {
  const KernelEntry& kernel = *runningLaunch->kernel;
  kernel.call(kernel.function, argumentPointers.data());
  suspend(Fiber::DONE);
}

void resume(Fiber& fiber) {
  running = &fiber;
  threadIdx = fiber.index;
  standin_switch_stack(&schedulerStack, fiber.stack);
  if (failure.code) throw failure;
}

// Completes the exchange that a lane is in, if all the lanes that it names have come or exited.
bool exchange(Fiber* warp, int lanes, int lane) {
  unsigned mask = warp[lane].mask, present = 0, votes = 0;
  require(mask >> lane & 1, LAUNCH_FAILED, "lane %d is not in its own mask %#x", lane, mask);
  for (int i = 0; i < lanes; i++) {
    if (!(mask >> i & 1) || warp[i].state == Fiber::DONE) continue;
    if (warp[i].state != Fiber::AT_EXCHANGE || warp[i].mask != mask) return false;
    if (warp[i].exchange != warp[lane].exchange) return false;
    present |= 1u << i;
    votes |= unsigned(warp[i].offered & 1) << i;
  }
  for (int i = 0; i < lanes; i++) {
    if (!(present >> i & 1)) continue;
    Fiber& fiber = warp[i];
    // What an absent lane gives is undefined.
    auto shuffled = present >> fiber.source & 1 ? warp[fiber.source].offered : ~0ull;
    fiber.received = fiber.exchange == WarpExchange::Ballot ? votes : shuffled;
    fiber.state = Fiber::READY;
  }
  return true;
}

// Runs a warp as far ahead of the others as it can go: to a barrier, or to its end.
void runWarp(Fiber* warp, int lanes) {
  for (bool moved = true; moved;) {
    for (int i = 0; i < lanes; i++) {
      Fiber& fiber = warp[backwards ? lanes - 1 - i : i];
      if (fiber.state == Fiber::READY) resume(fiber);
    }
    moved = false;
    bool waiting = false;
    for (int i = 0; i < lanes; i++) {
      if (warp[i].state != Fiber::AT_EXCHANGE) continue;
      waiting = true;
      moved |= exchange(warp, lanes, i);
    }
    require(moved || !waiting, LAUNCH_FAILED, "a warp exchange names lanes that never come to it");
  }
}

// Releases the threads at a barrier. False if all have exited.
bool passBarrier(int threads) {
  int line = 0, votes = 0;
  for (Fiber* fiber = fibers; fiber < fibers + threads; fiber++) {
    if (fiber->state != Fiber::AT_BARRIER) continue;
    require(!line || line == fiber->line, LAUNCH_FAILED,
            "threads of one block wait at different barriers, on lines %d and %d", line,
            fiber->line);
    line = fiber->line;
    votes += fiber->offered;
  }
  for (Fiber* fiber = fibers; line && fiber < fibers + threads; fiber++) {
    if (fiber->state != Fiber::AT_BARRIER) continue;
    fiber->received = votes;
    fiber->state = Fiber::READY;
  }
  return line;
}

void runBlock(int threads) {
  const ModuleLayout& module = *runningLaunch->module;
  if (sharedMemoryUsed) memset(module.shared, 0xFF, module.end - module.shared);
  sharedMemoryUsed = false;
  for (int i = 0; i < threads; i++) {
    void** top = (void**)(fiberStacks + (i + 1) * STACK_BYTES);
    top[-2] = (void*)threadMain;
    fibers[i].stack = top - 2 - SAVED_REGISTERS;
    fibers[i].state = Fiber::READY;
  }
  int warps = (threads + WARP - 1) / WARP;
  do {
    for (int i = 0; i < warps; i++) {
      int first = (backwards ? warps - 1 - i : i) * WARP;
      runWarp(fibers + first, std::min(WARP, threads - first));
    }
  } while (passBarrier(threads));
}

uint3 unflatten(size_t i, uint3 size) {
  return {unsigned(i % size.x), unsigned(i / size.x % size.y), unsigned(i / size.x / size.y)};
}

}  // namespace

void runGrid(const Launch& launch) {
  runningLaunch = &launch;
  gridDim = launch.grid;
  blockDim = launch.block;
  failure = {};
  sharedMemoryUsed = true;
  forgetRecentAllocation();
  argumentPointers.clear();
  for (const std::string& argument : launch.arguments) {
    argumentPointers.push_back((void*)argument.data());
  }
  int threads = blockDim.x * blockDim.y * blockDim.z;
  for (int i = 0; i < threads; i++) fibers[i].index = unflatten(i, blockDim);

  static unsigned coin = 1;
  coin = coin * 1664525 + 1013904223;
  bool lastBlockFirst = coin >> 31;
  backwards = coin >> 30 & 1;
  size_t blocks = size_t(gridDim.x) * gridDim.y * gridDim.z;
  for (size_t i = 0; i < blocks; i++, backwards = !backwards) {
    blockIdx = unflatten(lastBlockFirst ? blocks - 1 - i : i, gridDim);
    runBlock(threads);
  }
}

void guard(Body check) {
  try {
    return check();
  } catch (Status status) {
    failure = status;
  }
  suspend(Fiber::DONE);
}

int standin_barrier(int line, bool vote) {
  running->line = line;
  running->offered = vote;
  return suspend(Fiber::AT_BARRIER);
}

unsigned long long standin_warp(WarpExchange exchange, unsigned mask, unsigned long long value,
                                int source) {
  running->exchange = exchange;
  running->mask = mask;
  running->offered = value;
  running->source = source;
  return suspend(Fiber::AT_EXCHANGE);
}

void standin_trap() {
  guard([] { reject(LAUNCH_FAILED, "the kernel trapped"); });
}
