#include "kernels/cpu/matmul/blocking.h"

#include <algorithm>
#include <cstdlib>

namespace graphmill::cpu::matmul {
namespace {

// Budgets that suit caches of 32 KB and 512 KB, the smallest in common use. They are measured on Zen 3.
constexpr int64_t kPanelBytes = 24 << 10;
constexpr int64_t kBlockBytes = 128 << 10;
constexpr int64_t kThirdCacheBytes = 2 << 20;  // What one core can count on.

constexpr int64_t kLeastDepth = 128;     // Each block of the depth reads and writes c once more.
constexpr int64_t kMostDepth = 256;      // Also the longest sum that one register takes, which bounds the rounding.
constexpr int64_t kStreamedDepth = 8;    // The rows of an unpacked b that the prefetcher follows at once.
constexpr int64_t kLookaheadDepth = 64;  // Makes tiles short, so that each asks for few lines.
constexpr int64_t kFewRows = 128;        // Up to here, each panel of b is used once, and fetching it takes much time.
constexpr int64_t kLookaheadRows = 32;   // Fewer leave too little arithmetic to hide a fetch behind.

void choose_tile(Blocking& plan, const Microkernels& kernels, Extents extents) {
  int64_t vectors = divide_up(extents.columns, kernels.lanes);
  int64_t tile_vectors = even_block(vectors, extents.rows == 1 ? kMostTileVectors : kernels.best_vectors, 1);
  plan.tile_rows = kernels.most_rows[tile_vectors];
  plan.panel_columns = tile_vectors * kernels.lanes;
}

void choose_block_of_b(Blocking& plan, const Steps& steps, Extents extents, bool keeps_b) {
  auto [rows, depth, columns] = extents;
  int64_t size = steps.element;
  int64_t most_depth = std::clamp(kPanelBytes / (plan.panel_columns * size), kLeastDepth, kMostDepth);
  // Rows that lie far apart fall into few of the cache's sets. Close ones gain only alignment from a copy.
  bool has_rows = steps.b_column == size;
  bool is_compact = std::abs(steps.b_depth) * std::min(depth, most_depth) <= kPanelBytes;
  int64_t rows_worth_packing = is_compact ? 2 * kFewRows : keeps_b ? 2 : 3 * plan.tile_rows;
  plan.packs_b = !has_rows || rows >= rows_worth_packing;

  int64_t b_size = depth * columns;
  bool comes_from_memory = b_size > kThirdCacheBytes / size;
  int64_t block_bytes = kThirdCacheBytes;
  if (!plan.packs_b) {
    most_depth = columns > plan.panel_columns && b_size > kBlockBytes / size ? kStreamedDepth : most_depth;
  } else if (rows <= std::min(kFewRows, depth)) {  // With more rows than depth, c outweighs b, and is written by rows.
    // From a cache, each panel is packed just before its use. From memory, longer runs pay.
    block_bytes = comes_from_memory ? kBlockBytes / 2 : 0;
    plan.looks_ahead = comes_from_memory && rows >= kLookaheadRows && (has_rows || steps.b_depth == size);
    most_depth = comes_from_memory && has_rows ? kLookaheadDepth : most_depth;
  }
  plan.block.depth = even_block(depth, most_depth, 4);
  plan.block.columns = even_block(columns, block_bytes / size / plan.block.depth, plan.panel_columns);
}

void choose_block_of_a(Blocking& plan, const Steps& steps, Extents extents) {
  int64_t size = steps.element;
  int64_t most_rows = kBlockBytes / 2 / size / plan.block.depth;
  if (extents.depth <= plan.block.depth) {
    // The epilogue must find the block of c in cache. And the shallower the product, the more of its time goes to
    // writing c, which is fastest along a few rows at once.
    int64_t c_bytes = std::clamp(extents.depth * (4 << 10), kPanelBytes, 2 * kBlockBytes);
    most_rows = std::min(most_rows, c_bytes / size / plan.block.columns);
  }
  plan.block.rows = even_block(extents.rows, most_rows, plan.tile_rows);
  // A block that many panels read is worth copying if it is spread over many pages and few cache sets.
  int64_t spread = std::max(std::abs(steps.a_row) * plan.block.rows, std::abs(steps.a_depth) * plan.block.depth);
  plan.packs_a = (steps.a_row == size || steps.a_depth == size) && plan.tile_rows > 1 &&
                 plan.block.columns >= 8 * plan.panel_columns && spread > (steps.a_row == size ? 2 : 1) * kBlockBytes;
}

}  // namespace

Blocking choose_blocking(const Microkernels& kernels, const Steps& steps, Extents extents, bool keeps_b) {
  Blocking plan{};
  choose_tile(plan, kernels, extents);
  choose_block_of_b(plan, steps, extents, keeps_b);
  choose_block_of_a(plan, steps, extents);
  bool goes_panel_by_panel = plan.block.columns == plan.panel_columns && extents.columns > plan.panel_columns;
  plan.first_tile_packs_b = plan.packs_b && steps.b_column == steps.element && goes_panel_by_panel &&
                            plan.panel_columns == kernels.best_vectors * kernels.lanes;
  return plan;
}

}  // namespace graphmill::cpu::matmul
