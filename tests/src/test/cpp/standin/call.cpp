#include "call.h"

#include <pthread.h>

#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include "context.h"

thread_local const char* activity = "";
std::map<Handle, Object*> liveObjects;

namespace {

pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t called = PTHREAD_COND_INITIALIZER;
std::string breaches;
long faultOccasions;

// Reads "devices=4 fault=hang".
std::map<std::string, std::string> parseSettings(const char* text) {
  std::map<std::string, std::string> parsed;
  char name[64], value[512];
  for (int read; text && sscanf(text, " %63[^=]=%511s%n", name, value, &read) == 2; text += read) {
    parsed[name] = value;
  }
  return parsed;
}

std::map<std::string, std::string> settings = parseSettings(getenv("STANDIN"));

void logBreach(const char* format, va_list arguments) {
  char message[512];
  vsnprintf(message, sizeof message, format, arguments);
  fprintf(stderr, "stand-in breach: %s: %s\n", activity, message);
  breaches.append(activity).append(": ").append(message).append("\n");
}

}  // namespace

int call(const char* name, Status otherwise, Body body) {
  pthread_mutex_lock(&lock);
  activity = name;
  int code = 0;
  try {
    int device = currentContext ? currentContext->device : -1;
    if (strikes(std::string("fail:") + name, device)) throw otherwise;
    while (strikes(std::string("hang:") + name, device)) awaitOtherThreads();
    if (!strikes(std::string("skip:") + name, device)) body();
  } catch (Status status) {
    code = status.library == otherwise.library ? status.code : otherwise.code;
  }
  pthread_cond_broadcast(&called);
  pthread_mutex_unlock(&lock);
  return code;
}

void awaitOtherThreads() {
  // The caller may have just done what another waiting thread needs, so nobody sleeps for long.
  timespec until;
  clock_gettime(CLOCK_REALTIME, &until);
  until.tv_nsec += 2'000'000;
  until.tv_sec += until.tv_nsec / 1'000'000'000;
  until.tv_nsec %= 1'000'000'000;
  pthread_cond_timedwait(&called, &lock, &until);
}

void withoutLock(Body body) {
  struct Unlocked {
    Unlocked() { pthread_mutex_unlock(&lock); }
    ~Unlocked() { pthread_mutex_lock(&lock); }
  } unlocked;
  body();
}

void report(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  logBreach(format, arguments);
  va_end(arguments);
}

void reject(Status status, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  logBreach(format, arguments);
  va_end(arguments);
  throw status;
}

long setting(const char* name, long byDefault) {
  auto found = settings.find(name);
  return found == settings.end() ? byDefault : atol(found->second.c_str());
}

std::string textSetting(const char* name) { return settings.count(name) ? settings[name] : ""; }

bool strikes(const std::string& fault, int device) {
  auto found = settings.find("fault");
  if (found == settings.end() || found->second != fault) return false;
  if (setting("faultDevice", device) != device) return false;
  long turn = faultOccasions++ - setting("faultAfter", 0);
  return turn >= 0 && turn % setting("faultEvery", 1) == 0;
}

Handle publish(Object* object, const char* kind, Context* context) {
  static Handle last = 0x1000;
  object->handle = last += 16;
  object->kind = kind;
  object->context = context;
  liveObjects[object->handle] = object;
  return object->handle;
}

void destroy(Object& object) {
  if (liveObjects.erase(object.handle)) object.release();
}

Object* lookUp(Handle handle) {
  auto found = liveObjects.find(handle);
  return found == liveObjects.end() ? nullptr : found->second;
}

// The tests' own controls. No NVIDIA library has them.

API int standin_configure(const char* text) {
  return driver(__func__, [&] {
    settings = parseSettings(text);
    faultOccasions = 0;
  });
}

API int standin_take_breaches(char* buffer, int capacity) {
  return driver(__func__, [&] {
    snprintf(buffer, capacity, "%s", breaches.c_str());
    breaches.clear();
  });
}

// Destroys all that is still alive, and lists its kinds.
API int standin_take_leaks(char* buffer, int capacity) {
  return driver(__func__, [&] {
    std::string kinds;
    for (auto [handle, object] : liveObjects) kinds.append(object->kind).append("\n");
    while (!liveObjects.empty()) destroy(*liveObjects.rbegin()->second);
    snprintf(buffer, capacity, "%s", kinds.c_str());
  });
}
