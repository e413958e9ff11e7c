// The stand-in's "cubin": this header, then a shared object for the host.
#pragma once

#include "call.h"

struct ImageHeader {
  char magic[16] = "\177ELF stand-in";
  long architecture = 0;
  size_t bytes = 0;
};
