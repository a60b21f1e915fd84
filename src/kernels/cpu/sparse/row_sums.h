// The inner loop of a sparse product: adding multiples of one matrix's rows to rows of another.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/dtype.h"

namespace graphmill::cpu {

// Row `target` of the product gains `values[entry]` times row `source` of the dense matrix.
struct RowTerm {
  int64_t target;
  int64_t source;
  int64_t entry;
};

struct RowOperands {
  const void* values;
  const void* dense;
  void* product;
  int64_t width;        // Of both matrices, in elements.
  bool outgrows_cache;  // Whether rows are worth fetching ahead.
};

using AddRowTerms = void (*)(const RowOperands& operands, std::span<const RowTerm> terms);

// For float32 or float64. Neighbouring terms with one target are summed in registers.
AddRowTerms vectorised_row_sums(DType dtype);

}  // namespace graphmill::cpu
