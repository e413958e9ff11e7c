// What a compiled kernel and the stand-in know of each other. Includes nothing, as under NVRTC.
#pragma once

struct uint3 {
  unsigned x, y, z;
};

struct KernelEntry {
  void (*function)();
  void (*call)(void (*function)(), void** arguments);
  const unsigned* parameterSizes;  // ends with 0
  unsigned maxThreads;
};

// Where a module lies. Its uninitialized statics, which come last, are its shared memory.
struct ModuleLayout {
  char *start, *shared, *end;
};

enum class WarpExchange { Shuffle, Ballot };

#pragma GCC visibility push(default)
extern "C" {

// Waits for the block, and returns how many of its threads voted true.
int standin_barrier(int line, bool vote);

// Waits for the lanes in `mask`, and returns the value of lane `source` or a bit for each lane.
unsigned long long standin_warp(WarpExchange, unsigned mask, unsigned long long value, int source);

void standin_trap();
unsigned short standin_to_half(float);
float standin_from_half(unsigned short);
unsigned short standin_to_bfloat(float);
}
#pragma GCC visibility pop
