// Shows a function the numbers that go into and come out of each op, while a compiled program runs.
#pragma once

#include <vector>

#include "graph/node.h"
#include "ir/builder.h"

namespace graphmill::compile {

// The tensors borrow a program's memory. Those that are not floating or complex, or that nothing uses, have no value.
struct OpValues {
  std::vector<Tensor> inputs;
  std::vector<Tensor> results;
  std::vector<Tensor> assigned;  // By input: the value that a variable is about to take.
};

// It may throw to stop the run.
using Watcher = void (*)(const Node& node, const OpValues& values);

// Has the watcher called once these values exist. A program that is not optimised keeps the calls in order.
// A watch is a Check that brings its own test, so the passes keep it and move no write ahead of it.
void add_watch(ir::Builder& builder, Watcher watcher, const Node& node, const ir::Values& inputs,
               const ir::Values& results, const ir::Values& assigned);

}  // namespace graphmill::compile
