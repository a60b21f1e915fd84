#include "train/update.h"

#include "base/error.h"
#include "graph/graph.h"
#include "graph/op_def.h"
#include "ops/training/adam.h"

namespace graphmill::train {
namespace {

BuildScope scope_after(const std::vector<const Node*>& nodes) {
  BuildScope scope = Building::current().scope;
  scope.control_inputs.insert(scope.control_inputs.end(), nodes.begin(), nodes.end());
  return scope;
}

bool is_resource(Output variable) { return variable.dtype() == DType::kResource; }

DType held_dtype(Output variable) {
  if (variable.info().variable == nullptr) {
    fail(ErrorCode::kTypeError, "'", variable.name(), "' is not a variable, so an optimizer cannot update it.");
  }
  return variable_dtype(*variable.info().variable);
}

// The value of a variable, or a plain tensor itself.
Output value_of(Output x) { return is_resource(x) ? make("ReadVariableOp", {x}, {{"dtype", held_dtype(x)}}) : x; }

Output rows_of(Output variable, Output indices) {
  if (is_resource(variable)) {
    return make("ResourceGather", {variable, indices}, {{"dtype", held_dtype(variable)}});
  }
  return make("GatherV2", {variable, indices, int_scalar(0)});
}

// A table of characters or classes has fewer rows than a batch looks up, so its whole gradient is the smaller form.
bool is_small(Output variable) {
  constexpr int64_t kLargestSmallTable = 1 << 14;
  const int64_t size = variable_shape(*variable.info().variable).element_count();
  return size != kUnknown && size <= kLargestSmallTable;
}

// Unlike to_dense, it refuses a negative row.
Output whole(const Gradient& gradient, Output variable) {
  Output shape = shape_of(variable, gradient.indices.dtype());
  return make("ScatterNd", {expand_dims(gradient.indices, -1), gradient.values, shape});
}

// The update of one variable.
class Update {
 public:
  Update(const Algorithm& algorithm, Output variable, UpdateInputs inputs, bool use_locking)
      : algorithm_(algorithm),
        variable_(variable),
        dtype_(held_dtype(variable)),
        inputs_(std::move(inputs)),
        use_locking_(use_locking) {
    inputs_["var"] = variable;
  }

  const Node& apply(const Gradient& gradient) const {
    const std::string type = op_type(gradient.is_sparse());
    Outputs operands;
    for (const ArgDef& argument : arguments_of(type)) {
      if (argument.access == VariableAccess::kWrites) {
        operands.push_back(input(argument.name));
      } else if (argument.name == "grad" || argument.name == "delta") {
        operands.push_back(gradient.values);
      } else if (argument.name == "indices") {
        operands.push_back(gradient.indices);
      } else if (argument.dtype != DType::kInvalid) {
        operands.push_back(cast(value_of(input(argument.name)), argument.dtype));
      } else {
        operands.push_back(scalar_input(argument.name == "alpha" ? "lr" : argument.name));
      }
    }
    Attrs attrs = algorithm_.attrs;
    attrs.set("use_locking", use_locking_);
    return make_node(type, operands, attrs);
  }

  const Node& descend_rows(const Gradient& gradient) const {
    return scatter("ScatterSub", variable_, gradient.indices, gradient.values * scalar_input("lr"));
  }

  // One pass moves every row as if it had no gradient. The rows that do have one are worked out beforehand, from their
  // old values, and written over the result.
  const Node& adam_on_rows(const Gradient& gradient) const {
    const std::vector<std::string> variables = {"var", "m", "v"};
    UpdateInputs rows;
    // If the gradient fails, as in check_numerics, nothing must have moved.
    std::vector<const Node*> reads = {gradient.values.node};
    for (const std::string& name : variables) {
      rows[name] = rows_of(input(name), gradient.indices);
      reads.push_back(rows[name].node);
    }
    for (const char* name : {"beta1_power", "beta2_power", "lr", "beta1", "beta2", "epsilon"}) {
      rows[name] = scalar_input(name);
    }
    const Output shape = shape_of(variable_);
    rows["grad"] = totals_at_each_position(gradient, element(shape, 0));
    ops::adam_step(rows, /*use_nesterov=*/false);

    const Output no_gradient = make("Fill", {shape, scalar(dtype_, 0)});
    const Building after_reads(Building::current().graph, scope_after(reads));
    const Building after_decay(after_reads.graph, scope_after({&apply(no_gradient)}));
    std::vector<const Node*> writes;
    writes.reserve(variables.size());
    for (const std::string& name : variables) {
      writes.push_back(&scatter("ScatterUpdate", input(name), gradient.indices, rows[name]));
    }
    return group(writes);
  }

 private:
  // Gives every repeat of a row that row's whole gradient. Unlike Unique it keeps shapes independent of the data, so
  // the pass over the table is compiled once, and next to that pass its one integer per row costs nothing.
  static Output totals_at_each_position(const Gradient& gradient, Output row_count) {
    const Output count = size_of(gradient.indices);
    const Output first_of_row = make("UnsortedSegmentMin", {range(int_scalar(0), count), gradient.indices, row_count});
    const Output firsts = rows_of(first_of_row, gradient.indices);
    return rows_of(make("UnsortedSegmentSum", {gradient.values, firsts, count}), firsts);
  }

  static const std::vector<ArgDef>& arguments_of(const std::string& type) {
    const OpDef* def = OpRegistry::global().find(type);
    if (def == nullptr) {
      fail(ErrorCode::kValueError, "There is no update op named ", type, ".");
    }
    return def->signature.inputs;
  }

  std::string op_type(bool is_sparse) const {
    return text(is_resource(variable_) ? "Resource" : "", is_sparse ? "Sparse" : "", "Apply", algorithm_.op);
  }

  Output input(const std::string& name) const {
    const auto found = inputs_.find(name);
    if (found == inputs_.end()) {
      fail(ErrorCode::kValueError, algorithm_.name, " needs a value for '", name, "'.");
    }
    return found->second;
  }

  Output scalar_input(const std::string& name) const { return cast(value_of(input(name)), dtype_); }

  const Node& scatter(const std::string& type, Output variable, Output indices, Output rows) const {
    if (is_resource(variable)) {
      return make_node("Resource" + type, {variable, indices, rows});
    }
    return make_node(type, {variable, indices, rows}, {{"use_locking", use_locking_}});
  }

  const Algorithm& algorithm_;
  Output variable_;
  DType dtype_;
  UpdateInputs inputs_;
  bool use_locking_;
};

}  // namespace

const Node& update(const Algorithm& algorithm, Output variable, const Gradient& gradient, UpdateInputs inputs,
                   bool use_locking) {
  const Update update(algorithm, variable, std::move(inputs), use_locking);
  if (!gradient.is_sparse()) {
    return update.apply(gradient);
  }
  switch (algorithm.sparse_update) {
    case SparseUpdate::kScatter: return update.descend_rows(gradient);
    case SparseUpdate::kAdam:
      return is_small(variable) ? update.apply(whole(gradient, variable)) : update.adam_on_rows(gradient);
    case SparseUpdate::kDistinctRows: break;
  }
  return update.apply(sum_repeated_rows(gradient));
}

const Node& advance_power(Output power, Output base, bool use_locking) {
  const Output next = value_of(power) * cast(base, held_dtype(power));
  if (is_resource(power)) {
    return make_node("AssignVariableOp", {power, next});
  }
  return make_node("Assign", {power, next}, {{"use_locking", use_locking}});
}

Gradient sum_repeated_rows(const Gradient& gradient) {
  if (gradient.indices.node->type == "Unique" && gradient.indices.index == 0) {
    return gradient;
  }
  const Node& unique = make_node("Unique", {gradient.indices});
  const Output rows = unique.output(0);
  return {make("UnsortedSegmentSum", {gradient.values, unique.output(1), size_of(rows)}), rows, gradient.dense_shape};
}

const Node& group(const std::vector<const Node*>& nodes, std::string_view name) {
  const Building after(Building::current().graph, scope_after(nodes));
  return make_node("NoOp", {}, {}, name);
}

}  // namespace graphmill::train
