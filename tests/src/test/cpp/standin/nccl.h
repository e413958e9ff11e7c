// NCCL, for ranks that are threads of this process.
#pragma once

#include "context.h"

// Whether another rank has issued a collective that this context's rank has not.
bool peerIsWaitingFor(const Context&);
