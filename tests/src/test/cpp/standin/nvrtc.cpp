// NVRTC, by way of g++. What it compiles is kept beside this library, under a hash of the source.
#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <utility>

#include "files.h"
#include "module.h"
#include "translate.h"

namespace {

constexpr Status NVRTC_INVALID_INPUT{Library::Nvrtc, 3};
constexpr Status NVRTC_INVALID_PROGRAM{Library::Nvrtc, 4};
constexpr Status NVRTC_INVALID_OPTION{Library::Nvrtc, 5};
constexpr Status NVRTC_COMPILATION{Library::Nvrtc, 6};
constexpr Status NVRTC_INTERNAL{Library::Nvrtc, 11};

constexpr int ARCHITECTURES[] = {75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121};

constexpr char COMPILE[] =
    "g++ -std=c++17 -Og -w -shared -fPIC -nostdinc -nostdlib -pipe -fvisibility=hidden"
    " -fno-exceptions -fno-asynchronous-unwind-tables -fno-strict-aliasing -fno-math-errno"
    " -fno-threadsafe-statics -fno-zero-initialized-in-bss"
    " -fsanitize=thread,alignment,bounds,integer-divide-by-zero -fno-sanitize-recover=all"
    " --param tsan-instrument-func-entry-exit=0";

struct Program : Object {
  std::string name, source, log, cubin;
  std::map<std::string, std::string> headers;
};

struct Options {
  int architecture = 75;
  bool real = false;  // a virtual architecture yields no cubin
  std::string macros;
};

int nvrtc(const char* name, Body body) { return call(name, NVRTC_INTERNAL, body); }
Program& findProgram(Handle handle) { return find<Program>(handle, NVRTC_INVALID_PROGRAM); }

std::string quoted(const std::string& word) {
  std::string result = "'";
  for (char c : word) result += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return result + "'";
}

void shell(Program& program, const std::string& folder, const std::string& command) {
  FILE* output = popen(("cd " + quoted(folder) + " && " + command + " 2>&1").c_str(), "re");
  if (!output) throw NVRTC_INTERNAL;
  program.log += drain(output);
  if (pclose(output) != 0) throw NVRTC_COMPILATION;
}

std::string home() {
  Dl_info library;
  dladdr((void*)home, &library);
  std::unique_ptr<char, void (*)(void*)> resolved(realpath(library.dli_fname, nullptr), free);
  std::string path = resolved.get();
  return path.substr(0, path.rfind('/'));
}

void parseOption(Program& program, const std::string& option, Options& options) {
  std::string name = option.substr(0, option.find('='));
  name.erase(0, name.find_first_not_of('-'));
  std::string value = option.substr(option.find('=') + 1);
  if (option.starts_with("-D") || name == "define-macro") {
    options.macros += " " + quoted(name == "define-macro" ? "-D" + value : option);
    return;
  }
  if (name == "arch" || name == "gpu-architecture") {
    options.real = value.starts_with("sm_");
    options.architecture = atoi(value.c_str() + value.find('_') + 1);
    if (std::count(ARCHITECTURES, std::end(ARCHITECTURES), options.architecture)) return;
  }
  for (const char* harmless :
       {"std", "fmad", "ftz", "prec-div", "prec-sqrt", "lineinfo", "restrict", "default-device",
        "extra-device-vectorization", "minimal"}) {
    if (name == harmless) return;
  }
  program.log = "nvrtc: error: invalid option " + option;
  throw NVRTC_INVALID_OPTION;
}

void compileTo(const std::string& target, Program& program, const Options& options) {
  std::string work = target + "." + std::to_string(gettid());
  std::string architecture = " -D__CUDA_ARCH__=" + std::to_string(options.architecture * 10);
  shell(program, home(), "mkdir -p " + quoted(work));
  for (auto& [name, text] : program.headers) writeFile(work + "/" + name, text);
  writeFile(work + "/program", "#line 1 \"" + program.name + "\"\n" + program.source);
  shell(program, work,
        "g++ -E -xc++ -std=c++17 -nostdinc -I. -D__CUDACC__ -D__CUDACC_RTC__" + architecture +
            options.macros + " program -o expanded");
  writeFile(work + "/host.cpp", translateForHost(readFile(work + "/expanded")));
  shell(program, work,
        COMPILE + architecture + " -include ../../kernel.h host.cpp -o host.so" +
            " ../../libstandin.so -lm -lc -lgcc");
  shell(program, work, "mv host.so " + quoted(target) + " && rm -r " + quoted(work));
}

std::string compile(Program& program, const Options& options) {
  std::string key = program.name + program.source + options.macros;
  for (auto& [name, text] : program.headers) key += name + text;
  std::string target = home() + "/kernels/" + std::to_string(std::hash<std::string>()(key)) +
                       "-sm_" + std::to_string(options.architecture) + ".so";
  if (access(target.c_str(), R_OK) != 0) compileTo(target, program, options);
  std::string library = readFile(target);
  ImageHeader header{.architecture = options.architecture, .bytes = library.size()};
  return std::string((const char*)&header, sizeof header) + library;
}

// In the first compile of a process, NVRTC answers these signals itself for a while.
void startUp() {
  static bool started;
  if (std::exchange(started, true)) return;
  auto quit = [](int) { _exit(4); };
  auto onInterrupt = signal(SIGINT, quit), onTerminate = signal(SIGTERM, quit);
  if (strikes("sigterm-in-compile", -1)) {
    static std::atomic<bool> compiling = true;
    atexit([] { compiling ? report("the exit destroys what a compile is using") : void(); });
    raise(SIGTERM);
    sleep(1);
    compiling = false;
  }
  signal(SIGINT, onInterrupt);
  signal(SIGTERM, onTerminate);
}

}  // namespace

API const char* nvrtcGetErrorString(int code) {
  switch (code) {
    case 0: return "NVRTC_SUCCESS";
    case NVRTC_INVALID_INPUT.code: return "NVRTC_ERROR_INVALID_INPUT";
    case NVRTC_INVALID_PROGRAM.code: return "NVRTC_ERROR_INVALID_PROGRAM";
    case NVRTC_INVALID_OPTION.code: return "NVRTC_ERROR_INVALID_OPTION";
    case NVRTC_COMPILATION.code: return "NVRTC_ERROR_COMPILATION";
    default: return "NVRTC_ERROR_INTERNAL_ERROR";
  }
}

API int nvrtcVersion(int* major, int* minor) {
  return nvrtc(__func__, [&] {
    long version = setting("nvrtc", 13010);
    *major = version / 1000;
    *minor = version % 1000 / 10;
  });
}

API int nvrtcGetNumSupportedArchs(int* count) { return *count = std::size(ARCHITECTURES), 0; }
API int nvrtcGetSupportedArchs(int* to) {
  return memcpy(to, ARCHITECTURES, sizeof ARCHITECTURES), 0;
}

API int nvrtcCreateProgram(Handle* handle, const char* source, const char* name, int headerCount,
                           const char** headers, const char** headerNames) {
  return nvrtc(__func__, [&] {
    require(handle && source && headerCount >= 0, NVRTC_INVALID_INPUT, "no source");
    Program* program = new Program;
    program->name = name && *name ? name : "default_program";
    program->source = source;
    for (int i = 0; i < headerCount; i++) program->headers[headerNames[i]] = headers[i];
    *handle = publish(program, "NVRTC program", nullptr);
  });
}

API int nvrtcDestroyProgram(Handle* handle) {
  return nvrtc(__func__, [&] { destroy(findProgram(*handle)), *handle = 0; });
}

API int nvrtcCompileProgram(Handle handle, int count, const char** words) {
  return nvrtc(__func__, [&] {
    Program& program = findProgram(handle);
    Options options;
    for (int i = 0; i < count; i++) parseOption(program, words[i], options);
    startUp();
    std::string cubin;
    withoutLock([&] { cubin = compile(program, options); });
    program.cubin = options.real ? cubin : "";
  });
}

API int nvrtcGetProgramLogSize(Handle handle, size_t* size) {
  return nvrtc(__func__, [&] { *size = findProgram(handle).log.size() + 1; });
}

API int nvrtcGetProgramLog(Handle handle, char* log) {
  return nvrtc(__func__, [&] { strcpy(log, findProgram(handle).log.c_str()); });
}

API int nvrtcGetCUBINSize(Handle handle, size_t* size) {
  return nvrtc(__func__, [&] { *size = findProgram(handle).cubin.size(); });
}

API int nvrtcGetCUBIN(Handle handle, char* cubin) {
  return nvrtc(__func__, [&] { findProgram(handle).cubin.copy(cubin, std::string::npos); });
}
