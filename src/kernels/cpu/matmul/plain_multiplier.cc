// Products of integers and complex numbers, a row at a time.
#include <algorithm>
#include <cstdlib>

#include "kernels/cpu/matmul/multiplier.h"
#include "kernels/cpu/plain_scalars.h"

namespace graphmill::cpu::matmul {
namespace {

template <class T>
class PlainMultiplier final : public Multiplier {
 public:
  explicit PlainMultiplier(const Steps& steps) : steps_(steps) {}

  void multiply(const Block& block, Finished finished) const override {
    for (int64_t index = 0; index < block.extents.rows; ++index) {
      Block row = block.part(steps_, {index, 0, 0}, {1, block.extents.depth, block.extents.columns});
      if (std::abs(steps_.b_column) <= std::abs(steps_.b_depth)) {
        add_up_rows_of_b(row, steps_);
      } else {
        dot_with_columns_of_b(row, steps_);
      }
      finished(row);
    }
  }

 private:
  static T at(const std::byte* address) { return *reinterpret_cast<const T*>(address); }

  static void add_up_rows_of_b(Block row, Steps steps) {
    auto* sums = reinterpret_cast<T*>(row.c);
    std::fill_n(sums, row.extents.columns, T{});
    for (int64_t depth = 0; depth < row.extents.depth; ++depth) {
      T factor = at(row.a + depth * steps.a_depth);
      for (int64_t column = 0; column < row.extents.columns; ++column) {
        sums[column] += plain::times(factor, at(row.b + depth * steps.b_depth + column * steps.b_column));
      }
    }
  }

  static void dot_with_columns_of_b(Block row, Steps steps) {
    for (int64_t column = 0; column < row.extents.columns; ++column) {
      T sum{};
      for (int64_t depth = 0; depth < row.extents.depth; ++depth) {
        sum += plain::times(at(row.a + depth * steps.a_depth),
                            at(row.b + depth * steps.b_depth + column * steps.b_column));
      }
      reinterpret_cast<T*>(row.c)[column] = sum;
    }
  }

  Steps steps_;
};

}  // namespace

std::unique_ptr<Multiplier> make_plain_multiplier(DType dtype, const Steps& steps) {
  return plain::visit_ring_type(dtype, [&]<class T>(T /*zero*/) -> std::unique_ptr<Multiplier> {
    return std::make_unique<PlainMultiplier<T>>(steps);
  });
}

}  // namespace graphmill::cpu::matmul
