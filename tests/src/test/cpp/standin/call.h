// What every entry point shares: one lock, statuses, handles, settings and the log of breaches.
#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#define API extern "C" __attribute__((visibility("default")))

enum class Library { Driver, Nvrtc, Cublas, Cudnn, Nccl };

// Thrown inside the stand-in, and returned as a code at its surface.
struct Status {
  Library library;
  int code;
};

constexpr Status INVALID_VALUE{Library::Driver, 1};
constexpr Status OUT_OF_MEMORY{Library::Driver, 2};
constexpr Status NOT_INITIALIZED{Library::Driver, 3};
constexpr Status NO_DEVICE{Library::Driver, 100};
constexpr Status INVALID_DEVICE{Library::Driver, 101};
constexpr Status INVALID_IMAGE{Library::Driver, 200};
constexpr Status INVALID_CONTEXT{Library::Driver, 201};
constexpr Status NO_BINARY_FOR_GPU{Library::Driver, 209};
constexpr Status INVALID_HANDLE{Library::Driver, 400};
constexpr Status ILLEGAL_STATE{Library::Driver, 401};
constexpr Status NOT_FOUND{Library::Driver, 500};
constexpr Status NOT_READY{Library::Driver, 600};
constexpr Status ILLEGAL_ADDRESS{Library::Driver, 700};
constexpr Status MISALIGNED_ADDRESS{Library::Driver, 716};
constexpr Status LAUNCH_FAILED{Library::Driver, 719};
constexpr Status NOT_SUPPORTED{Library::Driver, 801};
constexpr Status CAPTURE_UNSUPPORTED{Library::Driver, 900};
constexpr Status CAPTURE_INVALIDATED{Library::Driver, 901};
constexpr Status CAPTURE_MERGE{Library::Driver, 902};
constexpr Status CAPTURE_UNMATCHED{Library::Driver, 903};
constexpr Status CAPTURE_UNJOINED{Library::Driver, 904};
constexpr Status CAPTURE_ISOLATION{Library::Driver, 905};
constexpr Status CAPTURED_EVENT{Library::Driver, 907};
constexpr Status CAPTURE_WRONG_THREAD{Library::Driver, 908};
constexpr Status UNKNOWN{Library::Driver, 999};

// A borrowed lambda: far cheaper to compile than a std::function at each entry point.
class Body {
 public:
  template <class F>
  Body(const F& f) : closure(&f), invoke([](const void* c) { (*static_cast<const F*>(c))(); }) {}
  void operator()() const { invoke(closure); }

 private:
  const void* closure;
  void (*invoke)(const void*);
};

// Runs an entry point under the lock. Another library's status is returned as `otherwise`.
int call(const char* name, Status otherwise, Body body);
inline int driver(const char* name, Body body) { return call(name, UNKNOWN, body); }

// Releases the lock until another thread has made a call.
void awaitOtherThreads();

// Lets other threads make calls while `body`, which touches nothing shared, runs.
void withoutLock(Body body);

// The entry point or the stream work that this thread is in, which breaches are logged under.
extern thread_local const char* activity;

// Logs a breach of a library's contract. `reject` also fails the call; `require` does so if needed.
// A failure that a correct program may meet, such as a full device, is thrown and not logged.
void report(const char* format, ...) __attribute__((format(printf, 1, 2)));
[[noreturn]] void reject(Status, const char* format, ...) __attribute__((format(printf, 2, 3)));
#define require(condition, ...) ((condition) ? void() : reject(__VA_ARGS__))

long setting(const char* name, long byDefault);
std::string textSetting(const char* name);

// Whether the configured fault is `fault` and its turn has come on this device.
bool strikes(const std::string& fault, int device);

struct Context;
using Handle = uintptr_t;

// Handles are never reused and objects never deleted, so a stale handle is always noticed.
struct Object {
  Handle handle = 0;
  const char* kind = "";
  Context* context = nullptr;
  virtual ~Object() = default;
  virtual void release() {}
};

extern std::map<Handle, Object*> liveObjects;

Handle publish(Object*, const char* kind, Context*);
void destroy(Object&);
Object* lookUp(Handle);

template <class T>
T& find(Handle handle, Status invalid = INVALID_HANDLE) {
  T* object = dynamic_cast<T*>(lookUp(handle));
  require(object, invalid, "handle %#lx is destroyed, of another kind, or was never made", handle);
  return *object;
}
