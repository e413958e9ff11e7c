// Checks each load and store of a kernel. Kernels are compiled with g++'s sanitizer
// instrumentation, whose calls are answered here and not by the sanitizers' own libraries.
#pragma once

// Must precede each launch: the allocation may have been freed, or be another device's.
void forgetRecentAllocation();
