#include "graph.h"

#include <pthread.h>

#include <algorithm>

struct Capture {
  enum Mode { GLOBAL, THREAD_LOCAL, RELAXED } mode;
  pthread_t thread;
  std::vector<Stream*> branches;
  std::vector<Node> nodes = {};
  bool voided = false;
};

namespace {

struct Graph : Object {
  std::vector<Node> nodes;
  size_t branches = 0;
};

struct ExecutableGraph : Object {
  std::vector<Node> nodes;
  std::vector<Stream*> sideStreams;
  TaskPtr lastLaunch;
  void release() override {
    for (Stream* stream : sideStreams) destroy(*stream);
  }
};

std::vector<Capture*> openCaptures;

bool isOpen(Capture* capture) {
  return std::count(openCaptures.begin(), openCaptures.end(), capture);
}

// Whether all work on the side streams leads to the end of the stream that began the capture.
bool isJoined(const Capture& capture) {
  std::vector<int> reached(capture.branches.size(), -1);
  reached[0] = capture.nodes.size();
  for (int i = capture.nodes.size() - 1; i >= 0; i--) {
    const Node& node = capture.nodes[i];
    if (i > reached[node.branch]) {
      if (node.work.run) return false;
    } else if (node.awaitsNode >= 0) {
      int& other = reached[capture.nodes[node.awaitsNode].branch];
      other = std::max(other, node.awaitsNode);
    }
  }
  return true;
}

void replay(ExecutableGraph& graph, Stream& stream) {
  enqueue(stream, {"a graph launch"}, graph.lastLaunch);
  std::vector<TaskPtr> tasks;
  for (const Node& node : graph.nodes) {
    TaskPtr awaited = node.awaitsNode >= 0 ? tasks[node.awaitsNode] : nullptr;
    if (node.awaitsEvent) awaited = find<Event>(node.awaitsEvent->handle).task;
    Stream& branch = node.branch ? *graph.sideStreams[node.branch - 1] : stream;
    tasks.push_back(enqueue(branch, node.work, awaited));
    if (node.recordsEvent) find<Event>(node.recordsEvent->handle).task = tasks.back();
  }
  graph.lastLaunch = stream.last;
}

}  // namespace

int addNode(Stream& stream, Node node) {
  Capture& capture = *stream.capture;
  if (capture.voided) throw CAPTURE_INVALIDATED;
  auto& branches = capture.branches;
  node.branch = std::find(branches.begin(), branches.end(), &stream) - branches.begin();
  capture.nodes.push_back(std::move(node));
  return capture.nodes.size() - 1;
}

void waitInCapture(Stream& stream, Event& event) {
  if (!event.capture) forbidInCapture(stream.capture, CAPTURE_ISOLATION);
  require(isOpen(event.capture), INVALID_VALUE,
          "the event was recorded in a capture, and orders nothing outside it");
  if (stream.capture != event.capture) forbidInCapture(stream.capture, CAPTURE_MERGE);
  if (!stream.capture) {
    stream.capture = event.capture;
    stream.capture->branches.push_back(&stream);
  }
  addNode(stream, {{"an event wait"}, event.node});
}

void forbidInCapture(Capture* capture, Status status) {
  if (!capture) return;
  capture->voided = true;
  reject(status, "forbidden during stream capture");
}

void forbidWhileThreadCaptures() {
  for (Capture* capture : openCaptures) {
    bool mine = capture->mode == Capture::THREAD_LOCAL && capture->thread == pthread_self();
    if (mine || capture->mode == Capture::GLOBAL) forbidInCapture(capture, CAPTURE_UNSUPPORTED);
  }
}

void abandon(Capture* capture) {
  if (!capture) return;
  for (Stream* branch : capture->branches) branch->capture = nullptr;
  std::erase(openCaptures, capture);
}

void WarmShapes::use(Stream& stream, const std::vector<long>& shape) {
  require(!stream.capture || seen[shape], CAPTURE_UNSUPPORTED,
          "this shape is captured before it has run once outside a capture");
  seen[shape] = true;
}

API int cuStreamBeginCapture_v2(Handle handle, Capture::Mode mode) {
  return driver(__func__, [&] {
    require(handle, CAPTURE_UNSUPPORTED, "the default stream cannot be captured");
    Stream& stream = findStream(handle);
    require(!stream.capture, ILLEGAL_STATE, "the stream is already being captured");
    stream.capture = new Capture{mode, pthread_self(), {&stream}};
    openCaptures.push_back(stream.capture);
  });
}

API int cuStreamIsCapturing(Handle handle, int* state) {
  return driver(__func__, [&] {
    Capture* capture = findStream(handle).capture;
    *state = !capture ? 0 : capture->voided ? 2 : 1;
  });
}

API int cuStreamEndCapture(Handle handle, Handle* result) {
  return driver(__func__, [&] {
    *result = 0;
    Stream& stream = findStream(handle);
    Capture* capture = stream.capture;
    require(capture, ILLEGAL_STATE, "the stream is not being captured");
    require(capture->branches[0] == &stream, CAPTURE_UNMATCHED, "another stream began the capture");
    require(capture->mode == Capture::RELAXED || capture->thread == pthread_self(),
            CAPTURE_WRONG_THREAD, "another thread began the capture");
    abandon(capture);
    if (capture->voided) throw CAPTURE_INVALIDATED;
    require(isJoined(*capture), CAPTURE_UNJOINED, "a side stream has not rejoined the capture");
    Graph* graph = new Graph;
    graph->nodes = std::move(capture->nodes);
    graph->branches = capture->branches.size();
    *result = publish(graph, "graph", &current());
  });
}

API int cuGraphInstantiateWithFlags(Handle* result, Handle handle, unsigned long long) {
  return driver(__func__, [&] {
    Graph& graph = findHere<Graph>(handle);
    forbidWhileThreadCaptures();
    ExecutableGraph* executable = new ExecutableGraph;
    executable->nodes = graph.nodes;
    for (size_t i = 1; i < graph.branches; i++) {
      executable->sideStreams.push_back(&newStream(current()));
    }
    *result = publish(executable, "executable graph", &current());
  });
}

API int cuGraphUpload(Handle graph, Handle stream) {
  return driver(__func__, [&] { findHere<ExecutableGraph>(graph), findStream(stream); });
}

API int cuGraphLaunch(Handle graph, Handle streamHandle) {
  return driver(__func__, [&] {
    Stream& stream = findStream(streamHandle);
    forbidInCapture(stream.capture, CAPTURE_UNSUPPORTED);
    replay(findHere<ExecutableGraph>(graph), stream);
  });
}

API int cuGraphDestroy(Handle handle) {
  return driver(__func__, [&] { destroy(find<Graph>(handle)); });
}

API int cuGraphExecDestroy(Handle handle) {
  return driver(__func__, [&] { destroy(find<ExecutableGraph>(handle)); });
}
