#include "numbers.h"

#include <bit>

#include "abi.h"

unsigned short standin_to_half(float x) { return std::bit_cast<unsigned short>(_Float16(x)); }
float standin_from_half(unsigned short bits) { return std::bit_cast<_Float16>(bits); }

unsigned short standin_to_bfloat(float x) {
  uint32_t bits = std::bit_cast<uint32_t>(x);
  return x != x ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

namespace {

float readNumber(Number type, Address at) {
  if (type == Number::FLOAT) return *(float*)at;
  uint16_t bits = *(uint16_t*)at;
  return type == Number::HALF ? standin_from_half(bits)
                              : std::bit_cast<float>(uint32_t(bits) << 16);
}

void writeNumber(Number type, Address at, float x) {
  if (type == Number::FLOAT) {
    *(float*)at = x;
  } else {
    *(uint16_t*)at = type == Number::HALF ? standin_to_half(x) : standin_to_bfloat(x);
  }
}

// Tensor cores keep ten bits of a float's fraction.
float toTf32(float x) { return std::bit_cast<float>(std::bit_cast<uint32_t>(x) & ~0x1FFFu); }

template <class Visit>
void visit(const Array& array, size_t axis, Address at, const Visit& element) {
  long step = array.strides[axis] * array.width();
  for (long i = 0; i < array.sizes[axis]; i++, at += step) {
    axis + 1 == array.sizes.size() ? element(at) : visit(array, axis + 1, at, element);
  }
}

// Gaps between the elements are not accessed, so another stream may use them.
void touchArray(const Array& array, Access access) {
  if (array.extent() == array.count() * array.width()) {
    touch(array.at, array.extent(), access);
  } else {
    visit(array, 0, array.at, [&](Address at) { touch(at, array.width(), access); });
  }
}

}  // namespace

size_t Array::count() const {
  size_t product = 1;
  for (long size : sizes) product *= size;
  return product;
}

size_t Array::extent() const {
  size_t last = 0;
  for (size_t axis = 0; axis < sizes.size(); axis++) last += (sizes[axis] - 1) * strides[axis];
  return count() ? (last + 1) * width() : 0;
}

bool Array::overlaps(const Array& other) const {
  return count() && other.count() && at < other.at + other.extent() && other.at < at + extent();
}

void Array::requireValid(const char* name) const {
  if (count() == 0) return;
  require(at % width() == 0, MISALIGNED_ADDRESS, "%s is misaligned", name);
  require(!reachable(current(), at, extent(), ILLEGAL_ADDRESS).pinned, ILLEGAL_ADDRESS,
          "%s is in host memory", name);
}

std::vector<float> Array::load(bool asTf32) const {
  touchArray(*this, READ);
  std::vector<float> values(count());
  float* next = values.data();
  visit(*this, 0, at, [&](Address element) {
    float x = readNumber(type, element);
    *next++ = asTf32 ? toTf32(x) : x;
  });
  return values;
}

void Array::blend(float alpha, const std::vector<float>& values, float beta) const {
  touchArray(*this, WRITE);
  const float* next = values.data();
  visit(*this, 0, at, [&](Address element) {
    writeNumber(type, element, alpha * *next++ + (beta ? beta * readNumber(type, element) : 0));
  });
}

[[gnu::optimize("O3")]] void addScaled(float* __restrict y, float a, const float* __restrict x,
                                       long count) {
  for (long i = 0; i < count; i++) y[i] += a * x[i];
}
