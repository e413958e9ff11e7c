// NCCL. Ranks are threads of this process, or of others that share a mailbox.
#pragma once

#include "context.h"

// Whether another rank has issued a collective that this context's rank has not.
bool peerIsWaitingFor(const Context&);
