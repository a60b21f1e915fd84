#include "kernels/cpu/conv/panels.h"

#include <algorithm>

#include "kernels/cpu/matmul/multiplier.h"

namespace graphmill::cpu::conv {
namespace {

// Keeps a panel in the first cache. It is also the longest sum that one register takes, which bounds the rounding.
constexpr int64_t kMostDepth = 320;
constexpr int64_t kMostRows = 384;  // That share a panel, and stay in the second cache for the next one.

}  // namespace

Panels::Panels(DType dtype, int64_t depth, int64_t columns)
    : Panels(dtype, depth, multiples(columns, static_cast<int64_t>(dtype_size(dtype))), columns) {}

Panels::Panels(DType dtype, int64_t depth, const Offsets& c_offsets, int64_t run)
    : kernels_(product_kernels_for(dtype)) {
  for (int64_t first = 0; first < std::ssize(c_offsets); first += run) {
    for (int64_t begin = first; begin < first + run; begin += kernels_.most_columns) {
      Span columns = {begin, std::min(begin + kernels_.most_columns, first + run)};
      panels_.push_back({columns, bytes_, c_offsets[begin]});
      bytes_ += depth * kernels_.panel_row_bytes(columns.size());
    }
  }
}

void Panels::pack(Span panels, const Columns& matrix, std::byte* packed) const {
  for (int64_t index = panels.begin; index < panels.end; ++index) {
    const Panel& panel = panels_[index];
    Columns own = matrix;
    own.first += panel.columns.begin * matrix.column_step;
    own.count = panel.columns.size();
    kernels_.pack(own, packed + panel.packed_offset);
  }
}

void Panels::multiply(const Product& whole) const {
  int64_t most_rows = matmul::even_block(whole.rows, kMostRows, kTileRows);
  int64_t most_depth = matmul::even_block(whole.depth, kMostDepth, 1);
  for (int64_t row = 0; row < whole.rows; row += most_rows) {
    for (int64_t depth = 0; depth < whole.depth; depth += most_depth) {
      for (const Panel& panel : panels_) {
        int64_t columns = panel.columns.size();
        kernels_.multiply({.a = whole.a,
                           .a_rows = whole.a_rows + row,
                           .a_depths = whole.a_depths + depth,
                           .panel = whole.panel + panel.packed_offset + depth * kernels_.panel_row_bytes(columns),
                           .c = whole.c + panel.c_offset,
                           .c_rows = whole.c_rows + row,
                           .rows = std::min(most_rows, whole.rows - row),
                           .depth = std::min(most_depth, whole.depth - depth),
                           .columns = columns,
                           .adds_to_c = whole.adds_to_c || depth > 0});
      }
    }
  }
}

int64_t neighbouring_taps(const ir::Window& window) {
  const ir::WindowAxis& last = window.axes.back();
  return window.channels * (last.dilation == 1 ? last.size : 1);
}

}  // namespace graphmill::cpu::conv
