// Strided arrays of float32, float16 or bfloat16 in device memory, as cuBLAS and cuDNN see them.
#pragma once

#include "memory.h"

enum class Number { FLOAT, HALF, BFLOAT };

struct Array {
  Number type = Number::FLOAT;
  std::vector<long> sizes, strides;  // strides count elements
  Address at = 0;

  size_t width() const { return type == Number::FLOAT ? 4 : 2; }
  size_t count() const;
  size_t extent() const;  // in bytes, from the first element to the end of the last
  bool overlaps(const Array&) const;

  // When the call is made: the array must be aligned, and within the current device's memory.
  void requireValid(const char* name) const;

  // When the work runs. Values are packed, the last axis fastest.
  std::vector<float> load(bool asTf32 = false) const;

  // Stores alpha * values + beta * old. With beta 0 the old values are not read.
  void blend(float alpha, const std::vector<float>& values, float beta) const;
};

// y += a * x
void addScaled(float* __restrict y, float a, const float* __restrict x, long count);
