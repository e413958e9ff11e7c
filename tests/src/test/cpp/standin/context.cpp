#include "context.h"

#include <cstdio>

#include "stream.h"

thread_local Context* currentContext;

namespace {

bool initialized;
std::map<int, Context*> primaryContexts;
thread_local std::vector<Context*> pushedContexts;

int deviceCount() {
  require(initialized, NOT_INITIALIZED, "cuInit has not been called");
  return setting("devices", 1);
}

void requireDevice(int device) {
  require(device >= 0 && device < deviceCount(), INVALID_DEVICE, "there is no device %d", device);
}

int attribute(int which, int device) {
  switch (which) {
    case 1: return 1024;  // threads in a block
    case 2:
    case 3: return 1024;       // block x, y
    case 4: return 64;         // block z
    case 5: return INT32_MAX;  // grid x
    case 6:
    case 7: return 65535;     // grid y, z
    case 8: return 48 << 10;  // shared memory in a block
    case 10: return 32;       // warp size
    case 16: return setting("multiprocessors", 2);
    case 20: return 0;           // compute mode: default
    case 33: return device + 1;  // PCI bus
    case 34:
    case 50: return 0;     // PCI device, domain
    case 39: return 2048;  // threads in a multiprocessor
    case 75: return capability() / 10;
    case 76: return capability() % 10;
    default: reject(INVALID_VALUE, "the stand-in lacks device attribute %d", which);
  }
}

const char* errorName(int code) {
  switch (code) {
    case 0: return "CUDA_SUCCESS";
    case INVALID_VALUE.code: return "CUDA_ERROR_INVALID_VALUE";
    case OUT_OF_MEMORY.code: return "CUDA_ERROR_OUT_OF_MEMORY";
    case NOT_INITIALIZED.code: return "CUDA_ERROR_NOT_INITIALIZED";
    case NO_DEVICE.code: return "CUDA_ERROR_NO_DEVICE";
    case INVALID_DEVICE.code: return "CUDA_ERROR_INVALID_DEVICE";
    case INVALID_IMAGE.code: return "CUDA_ERROR_INVALID_IMAGE";
    case INVALID_CONTEXT.code: return "CUDA_ERROR_INVALID_CONTEXT";
    case NO_BINARY_FOR_GPU.code: return "CUDA_ERROR_NO_BINARY_FOR_GPU";
    case INVALID_HANDLE.code: return "CUDA_ERROR_INVALID_HANDLE";
    case ILLEGAL_STATE.code: return "CUDA_ERROR_ILLEGAL_STATE";
    case NOT_FOUND.code: return "CUDA_ERROR_NOT_FOUND";
    case NOT_READY.code: return "CUDA_ERROR_NOT_READY";
    case ILLEGAL_ADDRESS.code: return "CUDA_ERROR_ILLEGAL_ADDRESS";
    case MISALIGNED_ADDRESS.code: return "CUDA_ERROR_MISALIGNED_ADDRESS";
    case LAUNCH_FAILED.code: return "CUDA_ERROR_LAUNCH_FAILED";
    case NOT_SUPPORTED.code: return "CUDA_ERROR_NOT_SUPPORTED";
    case CAPTURE_UNSUPPORTED.code: return "CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED";
    case CAPTURE_INVALIDATED.code: return "CUDA_ERROR_STREAM_CAPTURE_INVALIDATED";
    case CAPTURE_MERGE.code: return "CUDA_ERROR_STREAM_CAPTURE_MERGE";
    case CAPTURE_UNMATCHED.code: return "CUDA_ERROR_STREAM_CAPTURE_UNMATCHED";
    case CAPTURE_UNJOINED.code: return "CUDA_ERROR_STREAM_CAPTURE_UNJOINED";
    case CAPTURE_ISOLATION.code: return "CUDA_ERROR_STREAM_CAPTURE_ISOLATION";
    case CAPTURED_EVENT.code: return "CUDA_ERROR_CAPTURED_EVENT";
    case CAPTURE_WRONG_THREAD.code: return "CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD";
    default: return "CUDA_ERROR_UNKNOWN";
  }
}

}  // namespace

void Context::release() {
  primaryContexts.erase(device);
  std::vector<Object*> owned;
  for (auto [handle, object] : liveObjects) {
    if (object->context == this) owned.push_back(object);
  }
  for (Object* object : owned) destroy(*object);
  stickyError = INVALID_CONTEXT.code;
}

Context& current() {
  require(currentContext, INVALID_CONTEXT, "no context is current on this thread");
  require(lookUp(currentContext->handle), INVALID_CONTEXT, "the current context was released");
  if (currentContext->stickyError) throw Status{Library::Driver, currentContext->stickyError};
  return *currentContext;
}

void requireCurrent(const Object& object, Status invalid) {
  require(object.context == &current(), invalid, "the %s is of device %d, but device %d is current",
          object.kind, object.context->device, current().device);
}

API int cuGetErrorName(int code, const char** name) { return *name = errorName(code), 0; }
API int cuGetErrorString(int code, const char** text) { return cuGetErrorName(code, text); }

API int cuDriverGetVersion(int* version) {
  return driver(__func__, [&] { *version = setting("driver", 13010); });
}

API int cudaDriverGetVersion(int* version) { return cuDriverGetVersion(version); }
API int cudaRuntimeGetVersion(int* version) { return *version = 13010, 0; }

API int cuInit(unsigned flags) {
  return driver(__func__, [&] {
    require(flags == 0, INVALID_VALUE, "flags must be 0");
    if (setting("devices", 1) == 0) throw NO_DEVICE;
    initialized = true;
  });
}

// The real NVRTC asks any driver that starts for its private cache, and can do without.
API int cuGetExportTable(const void**, const void*) { return NOT_SUPPORTED.code; }

API int cuDeviceGetCount(int* count) {
  return driver(__func__, [&] { *count = deviceCount(); });
}

API int cuDeviceGet(int* device, int ordinal) {
  return driver(__func__, [&] { requireDevice(ordinal), *device = ordinal; });
}

API int cuDeviceGetName(char* name, int capacity, int device) {
  return driver(__func__, [&] {
    requireDevice(device);
    snprintf(name, capacity, "Host stand-in (emulated, not a GPU)");
  });
}

API int cuDeviceGetPCIBusId(char* id, int capacity, int device) {
  return driver(__func__, [&] {
    requireDevice(device);
    snprintf(id, capacity, "0000:%02X:00.0", device + 1);
  });
}

API int cuDeviceGetAttribute(int* value, int which, int device) {
  return driver(__func__, [&] { requireDevice(device), *value = attribute(which, device); });
}

API int cuDeviceTotalMem_v2(size_t* bytes, int device) {
  return driver(__func__, [&] { requireDevice(device), *bytes = deviceMemory(); });
}

API int cuDeviceCanAccessPeer(int* can, int device, int peer) {
  return driver(__func__, [&] { requireDevice(device), requireDevice(peer), *can = 0; });
}

API int cuDevicePrimaryCtxRetain(Handle* handle, int device) {
  return driver(__func__, [&] {
    requireDevice(device);
    Context*& context = primaryContexts[device];
    if (!context) {
      context = new Context;
      context->device = device;
      publish(context, "context", nullptr);
    }
    context->retains++;
    *handle = context->handle;
  });
}

API int cuDevicePrimaryCtxRelease_v2(int device) {
  return driver(__func__, [&] {
    require(primaryContexts.count(device), INVALID_CONTEXT, "device %d is not retained", device);
    Context& context = *primaryContexts[device];
    if (--context.retains == 0) destroy(context);
  });
}

API int cuCtxSetCurrent(Handle handle) {
  return driver(__func__, [&] {
    currentContext = handle ? &find<Context>(handle, INVALID_CONTEXT) : nullptr;
  });
}

API int cuCtxPushCurrent_v2(Handle handle) {
  return driver(__func__, [&] {
    Context& context = find<Context>(handle, INVALID_CONTEXT);
    pushedContexts.push_back(currentContext);
    currentContext = &context;
  });
}

API int cuCtxPopCurrent_v2(Handle* handle) {
  return driver(__func__, [&] {
    require(!pushedContexts.empty() && currentContext, INVALID_CONTEXT, "no context was pushed");
    if (handle) *handle = currentContext->handle;
    currentContext = pushedContexts.back();
    pushedContexts.pop_back();
  });
}

API int cuCtxGetCurrent(Handle* handle) {
  return driver(__func__, [&] { *handle = currentContext ? currentContext->handle : 0; });
}

API int cuCtxGetDevice(int* device) {
  return driver(__func__, [&] { *device = current().device; });
}

API int cuCtxSynchronize() {
  return driver(__func__, [&] { synchronizeContext(); });
}
