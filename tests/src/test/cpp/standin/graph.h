// Stream capture, and the graphs that it makes.
#pragma once

#include "stream.h"

struct Node {
  Work work;
  int awaitsNode = -1;
  Event* awaitsEvent = nullptr;  // events outside the graph
  Event* recordsEvent = nullptr;
  int branch = 0;  // which captured stream it came from; 0 began the capture
};

// Returns the node's index in the capture that the stream is in.
int addNode(Stream&, Node);
void waitInCapture(Stream&, Event&);

// Each voids the capture concerned and fails the call.
void forbidInCapture(Capture*, Status);
void forbidWhileThreadCaptures();

// Ends a capture, if there is one, and lets its streams go.
void abandon(Capture*);

// Libraries set up lazily, which they may not do in a capture: each shape must first run outside.
class WarmShapes {
 public:
  void use(Stream&, const std::vector<long>& shape);

 private:
  std::map<std::vector<long>, bool> seen;
};
