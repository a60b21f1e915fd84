#include "compile/row_splits.h"

#include <algorithm>

#include "compile/access.h"

namespace graphmill::compile {
namespace {

using Accesses = std::vector<std::optional<RowAccess>>;

class Splitter {
 public:
  using Split = std::optional<RowSplit>;

  Splitter(const ir::Program& program, int id, int64_t rows, bool prefers_sum)
      : program_(program), instruction_(program.instructions[id]), rows_(rows), prefers_sum_(prefers_sum) {}

  Split operator()(const ir::Map& /*map*/) const { return in_order_if(true); }
  Split operator()(const ir::ArgReduce& reduce) const { return in_order_if(divides(reduce.split.outer)); }
  Split operator()(const ir::Scan& scan) const { return in_order_if(divides(scan.split.outer)); }
  Split operator()(const ir::Sort& sort) const { return in_order_if(divides(sort.rows)); }

  Split operator()(const ir::Reduce& reduce) const {
    if (reduce.split.outer == 1) {
      return in_order_if(reduce.combiner == ir::Combiner::kAdd && divides(reduce.split.extent), /*is_sum=*/true);
    }
    return in_order_if(divides(reduce.split.outer));
  }

  Split operator()(const ir::MatMul& /*matmul*/) const {
    if (instruction_.dims.size() > 2) {
      return if_all({along(0, 0), along(1, 0)});
    }
    if (prefers_sum_) {
      return if_all({along(0, 1), along(1, 0)}, /*is_sum=*/true);
    }
    return if_all({along(0, 0), RowAccess::shared(layout(1))});
  }

  Split operator()(const ir::Convolution& convolution) const {
    if (!divides(convolution.window.batch)) {
      return std::nullopt;
    }
    if (convolution.result == ir::Convolution::Result::kFilterGradient) {
      return in_order_if(true, /*is_sum=*/true);
    }
    return if_all({RowAccess::in_order(layout(0), rows_), RowAccess::shared(layout(1))});
  }

  Split operator()(const ir::WindowReduce& reduce) const {
    return in_order_if(divides(reduce.window.batch) && reduce.result != ir::WindowReduce::Result::kArgMax);
  }

  Split operator()(const ir::Assemble& assemble) const {
    bool fills_row_by_row = std::ranges::all_of(assemble.windows, [this](const ir::Layout& window) {
      std::optional<RowAccess> access = RowAccess::along(window, 0, rows_);
      return access && access->stays_in_row(instruction_.size());
    });
    Accesses accesses;
    for (size_t operand = 0; fills_row_by_row && operand < instruction_.operands.size(); ++operand) {
      accesses.push_back(along(operand, 0));
    }
    return fills_row_by_row ? if_all(accesses) : std::nullopt;
  }

  // The rest have effects, or word their errors with positions in the whole.
  template <class Other>
  Split operator()(const Other& /*other*/) const {
    return std::nullopt;
  }

 private:
  bool divides(int64_t extent) const { return extent % rows_ == 0; }
  ir::Layout layout(size_t operand) const { return layout_of(program_, instruction_.operands[operand]); }
  std::optional<RowAccess> along(size_t operand, int axis) const {
    return RowAccess::along(layout(operand), axis, rows_);
  }

  static Split if_all(const Accesses& accesses, bool is_sum = false) {
    RowSplit split{.is_sum = is_sum};
    for (const std::optional<RowAccess>& access : accesses) {
      if (!access) {
        return std::nullopt;
      }
      split.operands.push_back(*access);
    }
    return split;
  }

  Split in_order_if(bool is_possible, bool is_sum = false) const {
    if (!is_possible) {
      return std::nullopt;
    }
    Accesses accesses;
    for (size_t operand = 0; operand < instruction_.operands.size(); ++operand) {
      accesses.push_back(RowAccess::in_order(layout(operand), rows_));
    }
    return if_all(accesses, is_sum);
  }

  const ir::Program& program_;
  const ir::Instruction& instruction_;
  int64_t rows_;
  bool prefers_sum_;
};

class Shrinker {
 public:
  Shrinker(bool is_sum, int64_t rows, int64_t count) : is_sum_(is_sum), rows_(rows), count_(count) {}

  void shrink(int64_t& extent) const { extent = extent / rows_ * count_; }

  void operator()(ir::Reduce& reduce) const { shrink(is_sum_ ? reduce.split.extent : reduce.split.outer); }
  void operator()(ir::ArgReduce& reduce) const { shrink(reduce.split.outer); }
  void operator()(ir::Scan& scan) const { shrink(scan.split.outer); }
  void operator()(ir::Sort& sort) const { shrink(sort.rows); }
  void operator()(ir::Convolution& convolution) const { shrink(convolution.window.batch); }
  void operator()(ir::WindowReduce& reduce) const { shrink(reduce.window.batch); }
  void operator()(ir::Assemble& assemble) const {
    for (ir::Layout& window : assemble.windows) {
      shrink(window.dims[0]);
    }
  }
  template <class Other>
  void operator()(Other& /*other*/) const {}

 private:
  bool is_sum_;
  int64_t rows_;
  int64_t count_;
};

}  // namespace

std::optional<RowAccess> RowAccess::along(ir::Layout layout, int axis, int64_t rows) {
  if (axis >= layout.rank() || layout.size() == 0 || layout.dims[axis] % rows != 0) {
    return std::nullopt;
  }
  return RowAccess(std::move(layout), axis, rows);
}

std::optional<RowAccess> RowAccess::in_order(const ir::Layout& layout, int64_t rows) {
  return along(layout.collapsed(), 0, rows);
}

int64_t RowAccess::step() const { return axis_ == kNoAxis ? 0 : layout_.dims[axis_] / rows_ * layout_.strides[axis_]; }

ir::Layout RowAccess::first_rows(int64_t count) const {
  ir::Layout layout = layout_;
  if (axis_ != kNoAxis) {
    layout.dims[axis_] = layout.dims[axis_] / rows_ * count;
  }
  return layout;
}

bool RowAccess::stays_in_row(int64_t source_size) const {
  ir::Layout row = first_rows(1);
  int64_t last = row.offset;
  for (int axis = 0; axis < row.rank(); ++axis) {
    last += (row.dims[axis] - 1) * std::max<int64_t>(row.strides[axis], 0);
  }
  return step() * rows_ == source_size && last < step();
}

std::optional<RowSplit> split_by_rows(const ir::Program& program, int id, int64_t rows, bool prefers_sum) {
  const ir::Instruction& instruction = program.instructions[id];
  if (instruction.size() == 0) {
    return std::nullopt;
  }
  return std::visit(Splitter(program, id, rows, prefers_sum), instruction.primitive);
}

ir::Instruction for_some_rows(ir::Instruction instruction, const RowSplit& split, int64_t rows, int64_t count) {
  Shrinker shrinker(split.is_sum, rows, count);
  std::visit(shrinker, instruction.primitive);
  if (!split.is_sum) {
    if (instruction.dims[0] % rows != 0) {
      instruction.dims = {instruction.size()};
    }
    shrinker.shrink(instruction.dims[0]);
  }
  return instruction;
}

}  // namespace graphmill::compile
