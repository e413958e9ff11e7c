// The part of CUDA C++ that needs no header, for g++. It precedes each program given to NVRTC.
#pragma once

#include "abi.h"

#define __global__ __attribute__((visibility("default")))
#define __device__
#define __host__
#define __constant__ const
#define __shared__ static
#define __forceinline__ inline
#define __noinline__
#define __grid_constant__
#define __launch_bounds__(...)
#define __align__(n) __attribute__((aligned(n)))
#define __builtin_assume(condition) ((condition) ? void() : standin_trap())

typedef unsigned long size_t;
extern "C" __global__ const uint3 threadIdx, blockIdx, blockDim, gridDim;
constexpr int warpSize = 32;

#define VECTORS(name, T)                                     \
  struct alignas(2 * sizeof(T)) name##2 {                    \
    T x, y;                                                  \
  };                                                         \
  struct alignas(4 * sizeof(T)) name##4 {                    \
    T x, y, z, w;                                            \
  };                                                         \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; } \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
VECTORS(float, float)
VECTORS(int, int)
VECTORS(uint, unsigned)
VECTORS(short, short)
VECTORS(ushort, unsigned short)
VECTORS(uchar, unsigned char)
struct alignas(16) double2 {
  double x, y;
};
#undef VECTORS

// Mathematics.

#define UNARY(name)                         \
  extern "C" float name##f(float) noexcept; \
  extern "C" double name(double) noexcept;  \
  inline float name(float x) { return name##f(x); }
#define BINARY(name)                               \
  extern "C" float name##f(float, float) noexcept; \
  extern "C" double name(double, double) noexcept; \
  inline float name(float x, float y) { return name##f(x, y); }
UNARY(exp)
UNARY(exp2)
UNARY(expm1)
UNARY(log)
UNARY(log2)
UNARY(log1p)
UNARY(sqrt)
UNARY(fabs)
UNARY(sin)
UNARY(cos)
UNARY(tanh)
UNARY(erf)
UNARY(erfc)
UNARY(floor)
UNARY(ceil)
UNARY(rint)
UNARY(round)
UNARY(trunc)
BINARY(pow)
BINARY(fmax)
BINARY(fmin)
BINARY(fmod)
BINARY(copysign)
#undef UNARY
#undef BINARY
extern "C" float fmaf(float, float, float) noexcept;
extern "C" double fma(double, double, double) noexcept;

inline float rsqrtf(float x) { return 1 / sqrtf(x); }
inline double rsqrt(double x) { return 1 / sqrt(x); }
inline float cospif(float x) { return cos(3.141592653589793 * x); }
inline float sinpif(float x) { return sin(3.141592653589793 * x); }
inline float normcdff(float x) { return 0.5 * erfc(-0.7071067811865476 * x); }
inline float __expf(float x) { return expf(x); }
inline float __logf(float x) { return logf(x); }
inline float __fdividef(float x, float y) { return x / y; }
inline float __fadd_rn(float x, float y) { return x + y; }
inline float __fsub_rn(float x, float y) { return x - y; }
inline float __fmul_rn(float x, float y) { return x * y; }
inline float __fdiv_rn(float x, float y) { return x / y; }
inline float __fmaf_rn(float x, float y, float z) { return fmaf(x, y, z); }
template <class T>
bool isnan(T x) {
  return __builtin_isnan(x);
}
template <class T>
bool isinf(T x) {
  return __builtin_isinf(x);
}
template <class T>
bool isfinite(T x) {
  return __builtin_isfinite(x);
}
template <class T>
T abs(T x) {
  return x < 0 ? -x : x;
}
template <class A, class B>
auto min(A a, B b) -> decltype(a + b) {
  return b < a || a != a ? b : a;
}
template <class A, class B>
auto max(A a, B b) -> decltype(a + b) {
  return b > a || a != a ? b : a;
}

// Bits.

inline int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
inline float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
inline float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
inline long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
inline double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
inline unsigned __umulhi(unsigned x, unsigned y) { return (unsigned long)x * y >> 32; }
inline unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  return (unsigned __int128)x * y >> 64;
}
inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }

// Memory. One thread runs at a time, so plain updates are atomic. Floating-point atomics are left
// out on purpose: their order, and so their rounding, varies from run to run.

template <class T>
T __ldg(const T* at) {
  return *at;
}
inline void __threadfence() {}
inline void __threadfence_block() {}
inline void __trap() { standin_trap(); }

#define ATOMIC(name, T, update)   \
  inline T name(T* at, T value) { \
    T old = *at;                  \
    *at = update;                 \
    return old;                   \
  }
#define ATOMICS(T)                      \
  ATOMIC(atomicAdd, T, old + value)     \
  ATOMIC(atomicExch, T, value)          \
  ATOMIC(atomicOr, T, old | value)      \
  ATOMIC(atomicAnd, T, old& value)      \
  ATOMIC(atomicMin, T, min(old, value)) \
  ATOMIC(atomicMax, T, max(old, value))
ATOMICS(int)
ATOMICS(unsigned)
ATOMICS(unsigned long long)
ATOMIC(atomicInc, unsigned, old >= value ? 0 : old + 1)
#undef ATOMICS
#undef ATOMIC

// Blocks and warps.

inline void __syncthreads(int line = __builtin_LINE()) { standin_barrier(line, false); }
inline int __syncthreads_count(int vote, int line = __builtin_LINE()) {
  return standin_barrier(line, vote);
}
inline int __syncthreads_or(int vote, int line = __builtin_LINE()) {
  return standin_barrier(line, vote) > 0;
}
inline int __syncthreads_and(int vote, int line = __builtin_LINE()) {
  return !standin_barrier(line, !vote);
}

inline unsigned __ballot_sync(unsigned mask, int vote) {
  return standin_warp(WarpExchange::Ballot, mask, vote != 0, 0);
}
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, !vote) == 0; }
inline void __syncwarp(unsigned mask = ~0u) { __ballot_sync(mask, 0); }

namespace standin {

inline int lane() {
  return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32;
}

template <class T>
T shuffle(unsigned mask, T value, int source) {
  static_assert(sizeof(T) == 4 || sizeof(T) == 8);
  union {
    unsigned long long bits;
    T value;
  } word = {0};
  word.value = value;
  word.bits = standin_warp(WarpExchange::Shuffle, mask, word.bits, source);
  return word.value;
}

}  // namespace standin

template <class T>
T __shfl_sync(unsigned mask, T value, int source, int width = 32) {
  return standin::shuffle(mask, value, (standin::lane() & -width) + (source & (width - 1)));
}
template <class T>
T __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = 32) {
  int lane = standin::lane();
  return standin::shuffle(mask, value, lane % width + delta < width ? lane + delta : lane);
}
template <class T>
T __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = 32) {
  int lane = standin::lane();
  return standin::shuffle(mask, value, lane % width >= delta ? lane - delta : lane);
}
template <class T>
T __shfl_xor_sync(unsigned mask, T value, int flip, int width = 32) {
  int lane = standin::lane();
  return standin::shuffle(mask, value,
                          (lane ^ flip) < (lane & -width) + width ? lane ^ flip : lane);
}

// Inline PTX. Each asm statement becomes a call of the function named after its instruction.
namespace ptx {

inline void cvt_rn_f16_f32(unsigned short& to, float from) { to = standin_to_half(from); }
inline void cvt_f32_f16(float& to, unsigned short from) { to = standin_from_half(from); }
#if __CUDA_ARCH__ >= 800
inline void cvt_rn_bf16_f32(unsigned short& to, float from) { to = standin_to_bfloat(from); }
inline void cvt_rn_f16x2_f32(unsigned& to, float high, float low) {
  to = unsigned(standin_to_half(high)) << 16 | standin_to_half(low);
}
inline void cvt_rn_bf16x2_f32(unsigned& to, float high, float low) {
  to = unsigned(standin_to_bfloat(high)) << 16 | standin_to_bfloat(low);
}
#endif

}  // namespace ptx

// Launching.
namespace standin {

template <int... I>
struct Indices {};

template <class... P>
struct Signature {
  static constexpr unsigned sizes[] = {sizeof(P)..., 0};

  template <int... I>
  [[gnu::always_inline, gnu::no_sanitize("thread", "undefined")]] static void spread(
      void (*function)(), void** arguments, Indices<I...>) {
    ((void (*)(P...))function)(*(P*)arguments[I]...);
  }

  [[gnu::no_sanitize("thread", "undefined")]] static void call(void (*function)(),
                                                               void** arguments) {
    spread(function, arguments, Indices<__integer_pack(int(sizeof...(P)))...>());
  }
};

template <class... P>
Signature<P...> signatureOf(void (*)(P...));

}  // namespace standin

#define STANDIN_KERNEL(name, maxThreads, ...)                       \
  extern "C" __global__ const KernelEntry standin_kernel_##name = { \
      (void (*)())name, decltype(standin::signatureOf(name))::call, \
      decltype(standin::signatureOf(name))::sizes, maxThreads};

extern "C" __attribute__((visibility("hidden"))) char __ehdr_start[], __bss_start[], _end[];
extern "C" __global__ const ModuleLayout standin_layout = {__ehdr_start, __bss_start, _end};
