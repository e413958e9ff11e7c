// Streams defer their work. Nothing runs until the host waits, and then only what that wait
// depends on: a consumer that forgot to wait for its producer runs before it.
#pragma once

#include <deque>

#include "context.h"

// Names one piece of work: a stream's lane in the top byte, its place on that stream below.
using Stamp = uint32_t;
constexpr int LANES = 256;
constexpr int LANE_SHIFT = 24;

// A vector clock: for each lane, the latest work known to have finished.
using Clock = std::vector<Stamp>;

struct Work {
  const char* name;
  std::function<void()> run = nullptr;
  std::function<bool()> ready = nullptr;  // whether what it needs from other devices has come
};

struct Task {
  Work work;
  Stream* stream;
  Stamp stamp;
  Clock clock;
  std::shared_ptr<Task> awaited;
  bool done = false;
  bool queried = false;
  double finishedMillis = 0;
};
using TaskPtr = std::shared_ptr<Task>;

struct Capture;

struct Stream : Object {
  int lane = 0;
  std::deque<TaskPtr> pending;
  TaskPtr last;
  bool advancing = false;
  Capture* capture = nullptr;
  void release() override;
};

struct Event : Object {
  bool timed = true;
  TaskPtr task;
  Capture* capture = nullptr;  // if it was last recorded in one, at `node`
  int node = 0;
};

Stream& newStream(Context&);

// A stream of the current context; 0 is the default stream.
Stream& findStream(Handle);

// Adds work to a stream, or to its graph while it is being captured.
void submit(Stream&, Work);
TaskPtr enqueue(Stream&, Work, TaskPtr awaited = nullptr);

// Runs a task and all that it waits for. False if that needs a rank that has not come.
bool advance(Task&);
void synchronize(const TaskPtr&);
void synchronizeContext();

// The task that is running, and what is known to have finished before it.
extern Task* runningTask;
extern Stamp finishedBefore[LANES];
inline bool precedesRunningTask(Stamp stamp) {
  return stamp <= finishedBefore[stamp >> LANE_SHIFT];
}
const char* nameOf(Stamp);

// Guards a call that may wait for the whole device: an allocation, a module load, a new handle.
void requireIdleEnough();
