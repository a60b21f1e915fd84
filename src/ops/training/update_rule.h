// An optimizer's formula, from which its dense, sparse, reference and resource ops are all derived.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "ops/rules.h"

namespace graphmill::ops {

// An op's inputs by name. A formula replaces the variables among them with their next values. In a sparse op these
// hold only the rows that the gradient has.
using UpdateValues = std::map<std::string, Value>;

struct UpdateRule {
  std::string name;                // "Momentum" gives ApplyMomentum, ResourceSparseApplyMomentum and so on.
  std::vector<std::string> slots;  // The variables after `var`.
  std::vector<std::string> scalars_before_gradient;
  std::string gradient = "grad";
  std::vector<std::string> scalars_after_gradient;
  std::string attributes;  // Beyond use_locking.
  bool has_sparse_form = true;
  bool has_reference_form = true;
  void (*formula)(UpdateValues& values, const Attrs& attrs);
};

void add_update_ops(OpRegistry& ops, const UpdateRule& rule);

}  // namespace graphmill::ops
