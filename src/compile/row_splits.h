// Whether, and how, an instruction can be computed a few rows at a time. A row of a value is one of `rows` equal,
// consecutive parts of its elements, whatever its shape.
#pragma once

#include <optional>
#include <vector>

#include "ir/program.h"

namespace graphmill::compile {

// How the rows of an instruction share out the elements of one operand.
class RowAccess {
 public:
  // Every row takes all of them.
  static RowAccess shared(ir::Layout layout) { return {std::move(layout), kNoAxis, 1}; }
  // Each row takes a range of one axis,
  static std::optional<RowAccess> along(ir::Layout layout, int axis, int64_t rows);
  // or of the layout's row-major walk.
  static std::optional<RowAccess> in_order(const ir::Layout& layout, int64_t rows);

  // In elements, from one row to the next.
  int64_t step() const;
  // What the first `count` rows take.
  ir::Layout first_rows(int64_t count) const;
  // Whether each row takes only from the same row of a source of this many elements.
  bool stays_in_row(int64_t source_size) const;

 private:
  static constexpr int kNoAxis = -1;
  RowAccess(ir::Layout layout, int axis, int64_t rows) : layout_(std::move(layout)), axis_(axis), rows_(rows) {}

  ir::Layout layout_;
  int axis_;
  int64_t rows_;
};

struct RowSplit {
  std::vector<RowAccess> operands;
  bool is_sum = false;  // Each row adds a term to the whole result, as for a weight's gradient.
};

// A product of two matrices can be cut along its rows or its depth; `prefers_sum` chooses the depth.
std::optional<RowSplit> split_by_rows(const ir::Program& program, int id, int64_t rows, bool prefers_sum);

// The same instruction for `count` of the rows. Its operands are left to the caller.
ir::Instruction for_some_rows(ir::Instruction instruction, const RowSplit& split, int64_t rows, int64_t count);

}  // namespace graphmill::compile
