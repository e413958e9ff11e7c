// cuDNN's handles and descriptors.
#pragma once

#include "convolution.h"
#include "graph.h"

constexpr Status CUDNN_NOT_INITIALIZED{Library::Cudnn, 1001};
constexpr Status CUDNN_BAD_PARAM{Library::Cudnn, 2000};
constexpr Status CUDNN_NOT_SUPPORTED{Library::Cudnn, 3000};
constexpr Status CUDNN_EXECUTION_FAILED{Library::Cudnn, 5000};

enum MathType { DEFAULT_MATH, TENSOR_OP_MATH, TENSOR_OP_MATH_ALLOW_CONVERSION, FMA_MATH };

struct Dnn : Object {
  Handle stream = 0;
  WarmShapes warm;
};

struct TensorDescriptor : Object {
  Array array;
};

struct FilterDescriptor : Object {
  Array array;
};

struct ConvolutionDescriptor : Object {
  Window window;
  MathType math = DEFAULT_MATH;
};

inline int cudnn(const char* name, Body body) { return call(name, CUDNN_EXECUTION_FAILED, body); }

template <class T>
T& descriptor(Handle handle) {
  return find<T>(handle, CUDNN_BAD_PARAM);
}

// The sizes of a convolution's output. The three must fit together.
std::vector<long> outputSizes(const Window&, const Array& x, const Array& w);
