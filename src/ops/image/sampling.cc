#include "ops/image/sampling.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace graphmill::ops {
namespace {

// TensorFlow places a bicubic sample on this many steps between two pixels.
constexpr float kCubicSteps = 1024;
constexpr int kCubicTaps = 4;

float scale_of(const Sampling& s) {
  int64_t corner = s.aligns_corners && s.target_extent > 1 ? 1 : 0;
  return static_cast<float>(s.source_extent - corner) / static_cast<float>(s.target_extent - corner);
}

float position_of(const Sampling& s, int64_t target) {
  float shift = s.centres_pixels ? 0.5F : 0.0F;
  return (static_cast<float>(target) + shift) * scale_of(s) - shift;
}

int64_t clamped(const Sampling& s, double pixel) {
  return std::clamp<int64_t>(static_cast<int64_t>(pixel), 0, s.source_extent - 1);
}

// Keys' cubic convolution kernel (1981), with its slope at a distance of 1.
double cubic_weight(double distance, double slope) {
  if (distance <= 1) {
    return ((slope + 2) * distance - (slope + 3)) * distance * distance + 1;
  }
  return slope * (distance - 1) * (distance - 2) * (distance - 2);
}

}  // namespace

void Blend::add(int64_t target, int64_t source, double weight) {
  targets.push_back(target);
  sources.push_back(source);
  weights.push_back(weight);
}

Dims nearest_pixels(const Sampling& sampling) {
  float shift = sampling.centres_pixels ? 0.5F : 0.0F;
  Dims pixels(sampling.target_extent);
  for (int64_t i = 0; i < sampling.target_extent; ++i) {
    float position = (static_cast<float>(i) + shift) * scale_of(sampling);
    pixels[i] = clamped(sampling, sampling.aligns_corners ? std::round(position) : std::floor(position));
  }
  return pixels;
}

Neighbours linear_neighbours(const Sampling& sampling) {
  Neighbours neighbours;
  for (int64_t i = 0; i < sampling.target_extent; ++i) {
    float position = position_of(sampling, i);
    neighbours.lower.push_back(clamped(sampling, std::floor(position)));
    neighbours.upper.push_back(clamped(sampling, std::ceil(position)));
    neighbours.fractions.push_back(position - std::floor(position));
  }
  return neighbours;
}

// Beyond the edge, the plain form repeats the last pixel, and the centred form shares its weight among the others.
Blend cubic_blend(const Sampling& sampling) {
  double slope = sampling.centres_pixels ? -0.5 : -0.75;
  Blend blend;
  for (int64_t i = 0; i < sampling.target_extent; ++i) {
    float position = position_of(sampling, i);
    double first = std::floor(position) - 1.0;
    double fraction = std::nearbyint((position - std::floor(position)) * kCubicSteps) / kCubicSteps;
    std::array<double, kCubicTaps> weights = {};
    double total = 0;
    for (int tap = 0; tap < kCubicTaps; ++tap) {
      bool is_inside = first + tap >= 0 && first + tap < static_cast<double>(sampling.source_extent);
      weights[tap] = is_inside || !sampling.centres_pixels ? cubic_weight(std::abs(tap - 1 - fraction), slope) : 0;
      total += weights[tap];
    }
    for (int tap = 0; tap < kCubicTaps; ++tap) {
      blend.add(i, clamped(sampling, first + tap), weights[tap] / total);
    }
  }
  return blend;
}

Blend area_blend(const Sampling& sampling) {
  float scale = scale_of(sampling);
  Blend blend;
  for (int64_t i = 0; i < sampling.target_extent; ++i) {
    double begin = static_cast<float>(i) * scale;
    double end = static_cast<float>(i + 1) * scale;
    if (begin == end) {
      blend.add(i, clamped(sampling, begin), 1);
      continue;
    }
    for (auto pixel = static_cast<int64_t>(begin); static_cast<double>(pixel) < end; ++pixel) {
      auto edge = static_cast<double>(pixel);
      blend.add(i, clamped(sampling, edge), (std::min(edge + 1, end) - std::max(edge, begin)) / scale);
    }
  }
  return blend;
}

std::vector<Blend> layers_of(const Blend& blend) {
  std::vector<Blend> layers;
  Dims firsts;
  for (int64_t i = 0; i < std::ssize(blend.targets); ++i) {
    if (i == 0 || blend.targets[i] != blend.targets[i - 1]) {
      firsts.push_back(i);
    }
    layers.resize(std::max<size_t>(layers.size(), i - firsts.back() + 1));
  }
  firsts.push_back(std::ssize(blend.targets));
  for (int64_t depth = 0; depth < std::ssize(layers); ++depth) {
    for (int64_t target = 0; target + 1 < std::ssize(firsts); ++target) {
      int64_t entry = std::min(firsts[target] + depth, firsts[target + 1] - 1);
      layers[depth].add(target, blend.sources[entry], entry == firsts[target] + depth ? blend.weights[entry] : 0);
    }
  }
  return layers;
}

cpu::Taps linear_taps(const Sampling& sampling) {
  Neighbours neighbours = linear_neighbours(sampling);
  cpu::Taps taps = {.count = 2};
  for (int64_t i = 0; i < sampling.target_extent; ++i) {
    auto fraction = static_cast<float>(neighbours.fractions[i]);
    taps.pixels.insert(taps.pixels.end(), {neighbours.lower[i], neighbours.upper[i]});
    taps.weights.insert(taps.weights.end(), {1 - fraction, fraction});
  }
  return taps;
}

cpu::Taps taps_of(const Blend& blend) {
  std::vector<Blend> layers = layers_of(blend);
  cpu::Taps taps = {.count = std::ssize(layers)};
  for (size_t target = 0; target < layers[0].targets.size(); ++target) {
    for (const Blend& layer : layers) {
      taps.pixels.push_back(layer.sources[target]);
      taps.weights.push_back(static_cast<float>(layer.weights[target]));
    }
  }
  return taps;
}

}  // namespace graphmill::ops
