#include "kernels/cpu/conv/line_transforms.h"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/conv/line_transforms.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/matmul/vector_access-inl.h"

HWY_BEFORE_NAMESPACE();
namespace graphmill::cpu::conv::HWY_NAMESPACE {
namespace {

using namespace matmul::HWY_NAMESPACE;  // NOLINT(google-build-using-namespace): its vector types and accessors.

template <int kColumns, bool kIsPartial>
HWY_INLINE void mix_vector(const LineMix& mix, Lines from, Lines to, int64_t offset, bool adds,
                           const Access<float, kIsPartial>& memory) {
  std::array<Vector<float>, kColumns> values;
  GRAPHMILL_UNROLLED for (int column = 0; column < kColumns; ++column) {
    values[column] = memory.load(from.first + column * from.step + offset);
  }
  std::byte* target = to.first + offset;
  for (int64_t row = 0, rows = mix.rows; row < rows; ++row, target += to.step) {
    Vector<float> sum = adds ? memory.load(target) : hn::Zero(kTag<float>);
    GRAPHMILL_UNROLLED for (int column = 0; column < kColumns; ++column) {
      sum = hn::MulAdd(hn::Set(kTag<float>, mix.weights[row][column]), values[column], sum);
    }
    memory.store(sum, target);
  }
}

template <int kColumns>
void mix_lines(const LineMix& mix, Lines from, Lines to, int64_t bytes, bool adds) {
  if constexpr (kColumns > 1) {
    if (mix.columns < kColumns) {
      mix_lines<kColumns - 1>(mix, from, to, bytes, adds);
      return;
    }
  }
  int64_t offset = 0;
  for (; offset + kVectorBytes<float> <= bytes; offset += kVectorBytes<float>) {
    mix_vector<kColumns>(mix, from, to, offset, adds, Access<float, false>(0));
  }
  if (offset < bytes) {
    mix_vector<kColumns>(mix, from, to, offset, adds, Access<float, true>((bytes - offset) / int64_t{sizeof(float)}));
  }
}

MixLines own_line_mixer() { return &mix_lines<kMostPoints>; }

}  // namespace
}  // namespace graphmill::cpu::conv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphmill::cpu::conv {
namespace {

// The last point is always infinity, where a polynomial's value is its leading coefficient.
constexpr std::array<double, kMostPoints - 1> kFinitePoints = {0, 1, -1, 2, -0.5, 0.5, -2};

}  // namespace

HWY_EXPORT(own_line_mixer);

MixLines line_mixer() { return HWY_DYNAMIC_DISPATCH(own_line_mixer)(); }

LineMix LineMix::transposed() const {
  LineMix result = {columns, rows, {}};
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t column = 0; column < columns; ++column) {
      result.weights[column][row] = weights[row][column];
    }
  }
  return result;
}

LineTransforms::LineTransforms(int64_t output_count, int64_t tap_count)
    : inputs{output_count + tap_count - 1, output_count + tap_count - 1, {}},
      taps{inputs.rows, tap_count, {}},
      outputs{inputs.rows, output_count, {}} {
  int64_t infinity = inputs.rows - 1;
  for (int64_t point = 0; point <= infinity; ++point) {
    // The polynomial whose roots are the other finite points, and its value at this one.
    std::array<float, kMostPoints>& coefficients = inputs.weights[point];
    coefficients[0] = 1;
    double value = 1;
    for (int64_t root = 0; root < infinity; ++root) {
      if (root == point) {
        continue;
      }
      for (int64_t power = infinity; power >= 0; --power) {
        coefficients[power] =
            (power > 0 ? coefficients[power - 1] : 0) - static_cast<float>(kFinitePoints[root]) * coefficients[power];
      }
      value *= point < infinity ? kFinitePoints[point] - kFinitePoints[root] : 1;
    }
    for (int power = 0; point < infinity && power < kMostPoints; ++power) {
      outputs.weights[point][power] = static_cast<float>(std::pow(kFinitePoints[point], power));
      taps.weights[point][power] = static_cast<float>(std::pow(kFinitePoints[point], power) / value);
    }
  }
  outputs.weights[infinity][output_count - 1] = 1;
  taps.weights[infinity][tap_count - 1] = 1;
}

}  // namespace graphmill::cpu::conv
#endif
