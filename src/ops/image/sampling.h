// Where TensorFlow 1.x's resizing looks in the source, along one axis. Positions are float32, as they are there, since
// their rounding decides which pixel is taken.
#pragma once

#include <vector>

#include "base/shape.h"
#include "kernels/cpu/resample.h"

namespace graphmill::ops {

struct Sampling {
  int64_t source_extent;
  int64_t target_extent;
  bool aligns_corners;
  bool centres_pixels;
};

// Target pixel i lies `fractions[i]` of the way from source pixel `lower[i]` to `upper[i]`.
struct Neighbours {
  Dims lower;
  Dims upper;
  std::vector<double> fractions;
};

// A sparse matrix: entry i adds `weights[i]` of pixel `sources[i]` to pixel `targets[i]`. Every target has
// entries, and they are in the order of the targets.
struct Blend {
  void add(int64_t target, int64_t source, double weight);

  Dims targets;
  Dims sources;
  std::vector<double> weights;
};

Dims nearest_pixels(const Sampling& sampling);
Neighbours linear_neighbours(const Sampling& sampling);
Blend cubic_blend(const Sampling& sampling);
Blend area_blend(const Sampling& sampling);

// Lays the entries out as layers with one for every target, in which a target that has run out gets a weight of 0.
std::vector<Blend> layers_of(const Blend& blend);

// For the tuned kernel.
cpu::Taps linear_taps(const Sampling& sampling);
cpu::Taps taps_of(const Blend& blend);

}  // namespace graphmill::ops
