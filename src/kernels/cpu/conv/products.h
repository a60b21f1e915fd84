// A matrix product that finds its elements through tables, so that the patches of an image are never written out.
// Offsets and steps count bytes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/dtype.h"

namespace graphmill::cpu::conv {

inline constexpr int kTileRows = 6;

// The row of c at c_rows[r] gets the sum over d of a[a_rows[r] + a_depths[d]] times row d of a packed panel.
// Rows of c that are added to may overlap.
struct Product {
  const std::byte* a;
  const int64_t* a_rows;
  const int64_t* a_depths;
  const std::byte* panel;
  std::byte* c;
  const int64_t* c_rows;
  int64_t rows;
  int64_t depth;
  int64_t columns;
  bool adds_to_c;
};

// Columns to be copied into a panel, whose rows are whole vectors and follow one another.
struct Columns {
  const std::byte* first;
  int64_t depth_step;
  int64_t column_step;
  int64_t depth;
  int64_t count;
};

struct ProductKernels {
  int64_t element_bytes;
  int64_t lanes;
  int64_t most_columns;  // Of a panel.
  void (*pack)(const Columns& columns, std::byte* panel);
  void (*multiply)(const Product& product);

  int64_t panel_row_bytes(int64_t columns) const { return (columns + lanes - 1) / lanes * lanes * element_bytes; }
};

const ProductKernels& product_kernels_for(DType dtype);

}  // namespace graphmill::cpu::conv
