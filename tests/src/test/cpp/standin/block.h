// Runs a kernel's grid on the host: block after block, each thread a fiber.
#pragma once

#include "abi.h"
#include "call.h"

struct Launch {
  const KernelEntry* kernel;
  const ModuleLayout* module;
  uint3 grid, block;
  std::vector<std::string> arguments;
};

void runGrid(const Launch&);

// For the checks on a kernel's accesses. The launch in progress, and its threads' stacks:
extern const Launch* runningLaunch;
extern uintptr_t fiberStacks;
constexpr size_t MAX_THREADS = 1024;
constexpr size_t STACK_BYTES = (64 << 10) + 192;  // uneven, to spread over the cache's sets
extern bool sharedMemoryUsed;

// Runs a check inside a kernel thread. If it fails, the launch ends there.
void guard(Body check);
