#include "stream.h"

#include <ctime>

#include "graph.h"
#include "memory.h"
#include "nccl.h"

Task* runningTask;
Stamp finishedBefore[LANES];

namespace {

constexpr unsigned NON_BLOCKING = 1;
constexpr unsigned DISABLE_TIMING = 2;
constexpr unsigned EXTERNAL = 1;

Stream* lanes[LANES];
std::vector<const char*> namesByLane[LANES];
Clock seenByHost;

void merge(Clock& into, const Clock& other) {
  if (into.size() < other.size()) into.resize(other.size());
  for (size_t i = 0; i < other.size(); i++) into[i] = std::max(into[i], other[i]);
}

void execute(Task& task) {
  const char* caller = activity;
  activity = task.work.name;
  runningTask = &task;
  for (Stamp lane = 0; lane < LANES; lane++) {
    finishedBefore[lane] = lane < task.clock.size() ? task.clock[lane] : 0;
  }
  try {
    task.work.run();
  } catch (Status status) {
    task.stream->context->stickyError = status.code;
  }
  activity = caller;
}

bool runFirst(Stream& stream) {
  Task& task = *stream.pending.front();
  if (!stream.context->stickyError) {
    if (task.awaited && !advance(*task.awaited)) return false;
    if (task.work.ready && !task.work.ready()) return false;
    if (task.work.run) execute(task);
  }
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  task.finishedMillis = now.tv_sec * 1e3 + now.tv_nsec / 1e6;
  task.done = true;
  task.work = {task.work.name};
  task.awaited = nullptr;
  stream.pending.pop_front();
  return true;
}

bool tryToFinish(Task& task) {
  if (!task.done) {
    DeviceAccess access;
    if (!advance(task)) return false;
  }
  merge(seenByHost, task.clock);
  if (int error = task.stream->context->stickyError) throw Status{Library::Driver, error};
  return true;
}

// The first query never succeeds, so a caller that ignores its answer is caught.
void query(const TaskPtr& task) {
  if (!task) return;
  bool first = !task->done && !task->queried;
  task->queried = true;
  if (first || !tryToFinish(*task)) throw NOT_READY;
}

TaskPtr lastOutsideCapture(Handle handle) {
  Stream& stream = findStream(handle);
  forbidInCapture(stream.capture, CAPTURE_UNSUPPORTED);
  forbidWhileThreadCaptures();
  return stream.last;
}

TaskPtr recordedOutsideCapture(Handle handle) {
  Event& event = find<Event>(handle);
  forbidInCapture(event.capture, CAPTURED_EVENT);
  forbidWhileThreadCaptures();
  return event.task;
}

}  // namespace

Stream& newStream(Context& context) {
  Stream* stream = new Stream;
  while (lanes[stream->lane]) {
    require(++stream->lane < LANES, OUT_OF_MEMORY, "more than %d streams are alive", LANES);
  }
  publish(stream, "stream", &context);
  return *(lanes[stream->lane] = stream);
}

void Stream::release() {
  lanes[lane] = nullptr;
  abandon(capture);
}

Stream& findStream(Handle handle) {
  if (handle) return findHere<Stream>(handle);
  forbidWhileThreadCaptures();
  Context& context = current();
  if (!context.defaultStream) context.defaultStream = &newStream(context);
  return *context.defaultStream;
}

TaskPtr enqueue(Stream& stream, Work work, TaskPtr awaited) {
  auto& names = namesByLane[stream.lane];
  names.push_back(work.name);
  require(names.size() < 1 << LANE_SHIFT, OUT_OF_MEMORY, "the stand-in has run out of stamps");
  Stamp stamp = Stamp(stream.lane) << LANE_SHIFT | names.size();
  Clock clock(stream.lane + 1);
  clock[stream.lane] = stamp;
  merge(clock, seenByHost);
  if (stream.last) merge(clock, stream.last->clock);
  if (awaited) merge(clock, awaited->clock);
  stream.last = TaskPtr(new Task{std::move(work), &stream, stamp, std::move(clock), awaited});
  stream.pending.push_back(stream.last);
  return stream.last;
}

void submit(Stream& stream, Work work) {
  if (stream.capture) {
    addNode(stream, {std::move(work)});
  } else {
    enqueue(stream, std::move(work));
  }
}

const char* nameOf(Stamp stamp) {
  return namesByLane[stamp >> LANE_SHIFT][(stamp & ((1 << LANE_SHIFT) - 1)) - 1];
}

bool advance(Task& task) {
  if (task.done) return true;
  Stream& stream = *task.stream;
  if (stream.advancing) {
    report("deadlock: %s waits for work behind it on its stream", stream.pending[0]->work.name);
    stream.context->stickyError = LAUNCH_FAILED.code;
    return false;
  }
  stream.advancing = true;
  while (!task.done && runFirst(stream)) {
  }
  stream.advancing = false;
  return task.done;
}

void synchronize(const TaskPtr& task) {
  for (TaskPtr held = task; held && !tryToFinish(*held);) awaitOtherThreads();
}

void synchronizeContext() {
  requireIdleEnough();
  for (Stream* stream : lanes) {
    if (!stream || stream->context != &current()) continue;
    forbidInCapture(stream->capture, CAPTURE_UNSUPPORTED);
    synchronize(stream->last);
  }
}

void requireIdleEnough() {
  forbidWhileThreadCaptures();
  if (peerIsWaitingFor(current())) {
    report("may deadlock: a peer's collective is waiting for device %d", current().device);
  }
}

API int cuStreamCreate(Handle* handle, unsigned flags) {
  return driver(__func__, [&] {
    require(flags == NON_BLOCKING, NOT_SUPPORTED, "streams must be CU_STREAM_NON_BLOCKING");
    *handle = newStream(current()).handle;
  });
}

API int cuStreamCreateWithPriority(Handle* handle, unsigned flags, int) {
  return cuStreamCreate(handle, flags);
}

API int cuCtxGetStreamPriorityRange(int* least, int* greatest) {
  return driver(__func__, [&] {
    current();
    if (least) *least = 0;
    if (greatest) *greatest = -5;
  });
}

// As on a GPU, work that is left on the stream still runs.
API int cuStreamDestroy_v2(Handle handle) {
  return driver(__func__, [&] {
    Stream& stream = findHere<Stream>(handle);
    if (DeviceAccess access; stream.last) advance(*stream.last);
    destroy(stream);
  });
}

API int cuStreamQuery(Handle handle) {
  return driver(__func__, [&] { query(lastOutsideCapture(handle)); });
}

API int cuStreamSynchronize(Handle handle) {
  return driver(__func__, [&] { synchronize(lastOutsideCapture(handle)); });
}

API int cuStreamWaitEvent(Handle streamHandle, Handle eventHandle, unsigned flags) {
  return driver(__func__, [&] {
    Stream& stream = findStream(streamHandle);
    Event& event = find<Event>(eventHandle);
    if (stream.capture && flags == EXTERNAL) {
      addNode(stream, {.work = {"an event wait"}, .awaitsEvent = &event});
    } else if (stream.capture || event.capture) {
      waitInCapture(stream, event);
    } else {
      require(flags == 0, INVALID_VALUE, "flags are for stream capture only");
      enqueue(stream, {"an event wait"}, event.task);
    }
  });
}

API int cuEventCreate(Handle* handle, unsigned flags) {
  return driver(__func__, [&] {
    require(flags < 4, INVALID_VALUE, "unknown flags %u", flags);
    Event* event = new Event;
    event->timed = !(flags & DISABLE_TIMING);
    *handle = publish(event, "event", &current());
  });
}

API int cuEventDestroy_v2(Handle handle) {
  return driver(__func__, [&] { destroy(find<Event>(handle)); });
}

API int cuEventRecordWithFlags(Handle eventHandle, Handle streamHandle, unsigned flags) {
  return driver("cuEventRecord", [&] {
    Stream& stream = findStream(streamHandle);
    Event& event = findHere<Event>(eventHandle);
    if (!stream.capture) {
      require(flags == 0, INVALID_VALUE, "flags are for stream capture only");
      event.task = enqueue(stream, {"an event record"});
      event.capture = nullptr;
    } else if (flags == EXTERNAL) {
      addNode(stream, {.work = {"an event record"}, .recordsEvent = &event});
    } else {
      event.node = addNode(stream, {{"an event record"}});
      event.capture = stream.capture;
    }
  });
}

API int cuEventRecord(Handle event, Handle stream) {
  return cuEventRecordWithFlags(event, stream, 0);
}

API int cuEventQuery(Handle handle) {
  return driver(__func__, [&] { query(recordedOutsideCapture(handle)); });
}

API int cuEventSynchronize(Handle handle) {
  return driver(__func__, [&] { synchronize(recordedOutsideCapture(handle)); });
}

API int cuEventElapsedTime_v2(float* millis, Handle start, Handle end) {
  return driver(__func__, [&] {
    TaskPtr from = recordedOutsideCapture(start), to = recordedOutsideCapture(end);
    require(from && to && find<Event>(start).timed && find<Event>(end).timed, INVALID_HANDLE,
            "both events must be recorded, and made with timing");
    if (!from->done || !to->done) throw NOT_READY;
    *millis = to->finishedMillis - from->finishedMillis;
  });
}
