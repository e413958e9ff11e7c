#include "convolution.h"

#include <algorithm>

namespace {

// The same array with the given axis moved to the end.
Array moveLast(Array array, int axis) {
  for (auto* list : {&array.sizes, &array.strides}) {
    std::rotate(list->begin() + axis, list->begin() + axis + 1, list->end());
  }
  return array;
}

long positions(const Array& array) { return array.count() / array.sizes[0] / array.sizes[1]; }

// The input position that a filter tap reads for an output position, or -1 in the padding.
long inputPosition(const Convolution& c, long output, long tap) {
  long position = 0, scale = 1;
  for (int axis = c.window.pads.size() - 1; axis >= 0; axis--) {
    long inputs = c.x.sizes[axis + 2], taps = c.w.sizes[axis + 2], outputs = c.y.sizes[axis + 2];
    long offset = c.window.flipped ? taps - 1 - tap % taps : tap % taps;
    long at = output % outputs * c.window.strides[axis] + offset * c.window.dilations[axis] -
              c.window.pads[axis];
    if (at < 0 || at >= inputs) return -1;
    position += at * scale;
    scale *= inputs;
    output /= outputs;
    tap /= taps;
  }
  return position;
}

// Calls back with the packed offsets of each input pixel, tap and output pixel that meet.
template <class Meet>
void forEachMeeting(const Convolution& c, const Meet& meet) {
  long inputs = positions(c.x), taps = positions(c.w), outputs = positions(c.y);
  long channels = c.w.sizes[1], filters = c.w.sizes[0] / c.window.groups;
  for (long output = 0; output < outputs; output++) {
    for (long tap = 0; tap < taps; tap++) {
      long input = inputPosition(c, output, tap);
      for (long n = 0; input >= 0 && n < c.x.sizes[0]; n++) {
        for (long group = 0; group < c.window.groups; group++) {
          meet((n * inputs + input) * c.x.sizes[1] + group * channels, tap, group * filters,
               (n * outputs + output) * c.y.sizes[1] + group * filters);
        }
      }
    }
  }
}

}  // namespace

void Convolution::run(float alpha, float beta, bool tf32) const {
  // Channels go last. The filter's fastest axis is the one that the innermost loop runs along.
  Array input = moveLast(x, 1), output = moveLast(y, 1);
  Array filter =
      direction == BACKWARD_DATA ? moveLast(moveLast(w, 0), 0) : moveLast(moveLast(w, 1), 0);
  auto read = [&](const Array& array, Direction writtenBy) {
    return direction == writtenBy ? std::vector<float>(array.count()) : array.load(tf32);
  };
  std::vector<float> xs = read(input, BACKWARD_DATA), ws = read(filter, BACKWARD_FILTER);
  std::vector<float> ys = read(output, FORWARD);

  long allFilters = w.sizes[0], channels = w.sizes[1], filters = allFilters / window.groups;
  forEachMeeting(*this, [&](long xAt, long tap, long firstFilter, long yAt) {
    float* weights = &ws[tap * channels * allFilters];
    if (direction == BACKWARD_DATA) {
      for (long k = 0; k < filters; k++) {
        addScaled(&xs[xAt], ys[yAt + k], weights + (firstFilter + k) * channels, channels);
      }
      return;
    }
    for (long c = 0; c < channels; c++) {
      float* row = weights + c * allFilters + firstFilter;
      direction == FORWARD ? addScaled(&ys[yAt], xs[xAt + c], row, filters)
                           : addScaled(row, xs[xAt + c], &ys[yAt], filters);
    }
  });

  if (direction == FORWARD) output.blend(alpha, ys, beta);
  if (direction == BACKWARD_DATA) input.blend(alpha, xs, beta);
  if (direction == BACKWARD_FILTER) filter.blend(alpha, ws, beta);
}
