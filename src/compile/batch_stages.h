// Finds the stretches of a program in which the examples of a batch do not meet. Without batch statistics, that is
// the whole of a forward and backward pass.
#pragma once

#include <vector>

#include "compile/row_splits.h"

namespace graphmill::compile {

struct BatchStage {
  struct Member {
    int id;
    RowSplit split;
    bool escapes;  // Whether anything outside the stage needs it.
  };

  int64_t rows;
  std::vector<Member> members;  // In the program's order.
};

// In an order in which they can run: nothing outside a stage both needs it and is needed by it or an earlier one.
std::vector<BatchStage> find_batch_stages(const ir::Program& program, int64_t rows);

// A product of two matrices whose first is transposed: its depth is the batch, and its rows are not.
bool is_like_weight_gradient(const ir::Program& program, int id);

// The bytes that an instruction touches: its own for each row, and those that every row touches again.
struct Traffic {
  double of_rows = 0;
  double shared = 0;
};
Traffic traffic_of(const ir::Program& program, int id, const RowSplit& split);

}  // namespace graphmill::compile
