// Float products as dot products, for rows too few to pay for transposing b.
#include <algorithm>

#include "kernels/cpu/matmul/microkernels.h"

namespace graphmill::cpu::matmul {
namespace {

constexpr int64_t kMostRows = 3;
constexpr int64_t kBlockDepth = 4096;       // Keeps a in the first cache, and long sums accurate.
constexpr int64_t kSharedBytes = 32 << 10;  // Of b, which each row in turn finds in cache.
constexpr int64_t kLoneRowColumns = 1 << 12;

class DotMultiplier final : public Multiplier {
 public:
  DotMultiplier(const Microkernels& kernels, const Steps& steps, Extents extents) : kernels_(kernels), steps_(steps) {
    int64_t most = extents.rows == 1 ? kLoneRowColumns : kSharedBytes / steps.element / extents.depth;
    block_columns_ = even_block(extents.columns, most, kDotsAtOnce);
  }

  void multiply(const Block& block, Finished finished) const override {
    auto [rows, depth, columns] = block.extents;
    for (int64_t column = 0; column < columns; column += block_columns_) {
      int64_t width = std::min(block_columns_, columns - column);
      for (int64_t done = 0; done < depth; done += kBlockDepth) {
        for (int64_t row = 0; row < rows; ++row) {
          Block part = block.part(steps_, {row, done, column}, {1, std::min(kBlockDepth, depth - done), width});
          kernels_.dots(
              {part.a, part.b, steps_.b_column, part.c, part.extents.depth, width, block.adds_to_c || done > 0});
        }
      }
      finished(block.part(steps_, {0, 0, column}, {rows, depth, width}));
    }
  }

 private:
  const Microkernels& kernels_;
  Steps steps_;
  int64_t block_columns_;
};

}  // namespace

std::unique_ptr<Multiplier> make_dot_multiplier(DType dtype, const Steps& steps, Extents extents) {
  const Microkernels& kernels = microkernels_for(dtype);
  int64_t least_depth = extents.rows == 1 ? 2 : 4 * kernels.lanes;  // Each result costs a sum across lanes.
  if (steps.a_depth != steps.element || steps.b_depth != steps.element || extents.rows > kMostRows ||
      extents.depth < least_depth) {
    return nullptr;
  }
  return std::make_unique<DotMultiplier>(kernels, steps, extents);
}

}  // namespace graphmill::cpu::matmul
