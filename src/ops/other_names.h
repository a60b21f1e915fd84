// Ops that TensorFlow has under more than one name, mostly since older files hold an earlier one.
#pragma once

#include "base/error.h"
#include "graph/op_def.h"

namespace graphmill::ops {

// Adds an op with the rules of one that the same file has added, and with its schema unless another is given.
inline void add_like(OpRegistry& ops, std::string_view original, std::string name, std::string schema = {}) {
  expect(ops.find(original) != nullptr, "an op is added before those that are like it");
  OpDef def = *ops.find(original);
  def.name = std::move(name);
  if (!schema.empty()) {
    def.schema = std::move(schema);
  }
  ops.add(std::move(def));
}

}  // namespace graphmill::ops
