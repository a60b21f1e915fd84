#include "ops/training/update_rule.h"

namespace graphmill::ops {
namespace {

// One of the ops that a rule yields. Its inputs are the variables, scalars, the gradient, any indices, and more
// scalars.
struct UpdateOp {
  UpdateRule rule;
  bool is_resource;
  bool is_sparse;

  int variable_count() const { return 1 + static_cast<int>(rule.slots.size()); }
  int gradient_input() const { return variable_count() + static_cast<int>(rule.scalars_before_gradient.size()); }
  int indices_input() const { return gradient_input() + 1; }
  bool is_scalar_input(int i) const {
    return i >= variable_count() && i != gradient_input() && !(is_sparse && i == indices_input());
  }
};

std::string schema_of(const UpdateOp& op) {
  const char* const variable_type = op.is_resource ? ": writes resource" : ": writes ref T";
  std::string inputs = text("var", variable_type);
  for (const std::string& slot : op.rule.slots) {
    inputs += text(", ", slot, variable_type);
  }
  for (const std::string& scalar : op.rule.scalars_before_gradient) {
    inputs += text(", ", scalar, ": T");
  }
  inputs += text(", ", op.rule.gradient, ": T", op.is_sparse ? ", indices: Tindices" : "");
  for (const std::string& scalar : op.rule.scalars_after_gradient) {
    inputs += text(", ", scalar, scalar == "global_step" ? ": int64" : ": T");
  }
  return text("(", inputs, "; use_locking: bool = false", op.rule.attributes.empty() ? "" : ", ", op.rule.attributes,
              ") -> (", op.is_resource ? "" : "out: ref T", ") where T: floating",
              op.is_sparse ? ", Tindices: index" : "");
}

void check_rows(const UpdateOp& op, const ShapeContext& c) {
  const Shape variable = c.require_min_rank(0, 1);
  const Shape rows = c.require_min_rank(op.gradient_input(), 1);
  const int64_t count = c.require_rank(op.indices_input(), 1)[0];
  if (!merge_extents(rows[0], count)) {
    invalid("grad has ", rows[0], " rows but there are ", count, " indices; each row needs one index.");
  }
  if (variable.has_rank()) {
    Dims wanted = variable.dims();
    wanted[0] = count;
    if (!rows.is_compatible_with(wanted)) {
      invalid("grad has shape ", rows, ", but rows of a variable of shape ", variable, " need ", Shape(wanted), ".");
    }
  }
}

void infer_shape(const UpdateOp& op, ShapeContext& c) {
  const DType dtype = c.attr("T").as_dtype();
  for (int i = 0; i < c.input_count(); ++i) {
    if (i < op.variable_count()) {
      c.require_same(0, i);
      // A handle that was fed or passed around does not say what it holds until the run.
      if (c.dtype(i) != dtype && c.dtype(i) != DType::kResource) {
        invalid(c.input_name(i), " holds ", c.dtype(i), " but the gradient is ", dtype, "; the two must match.");
      }
    } else if (op.is_scalar_input(i)) {
      c.require_rank(i, 0);
    }
  }
  if (op.is_sparse) {
    check_rows(op, c);
  } else {
    c.require_same(0, op.gradient_input());
  }
  if (!op.is_resource) {
    c.output(0) = c.input(0);
  }
}

bool is_distinct_by_construction(Output indices) { return indices.node->type == "Unique" && indices.index == 0; }

// All rows are updated at once, so a second update of one row would be lost.
void check_distinct(Value indices) {
  const int64_t count = indices.size();
  if (count < 2) {
    return;
  }
  const Value sorted = gather(indices, argsort(indices, count, /*descending=*/false));
  const Value later = slice_axis(sorted, 0, 1, count - 1);
  check(not_equal(slice_axis(sorted, 0, 0, count - 1), later), later,
        [](const Dims& /*position*/, const std::string& row) {
          return text("row ", row,
                      " is updated more than once. Sum the gradients of repeated rows first, as "
                      "Optimizer.apply_gradients does.");
        });
}

Values lower(const UpdateOp& op, LowerContext& c) {
  const Node& node = c.node();
  const Value indices = op.is_sparse ? c.input(op.indices_input()) : Value();
  if (indices && !is_distinct_by_construction(node.inputs[op.indices_input()])) {
    check_distinct(indices);
  }
  UpdateValues values;
  for (int i = 0; i < c.input_count(); ++i) {
    values[node.input_args[i]->name] = indices && i < op.variable_count() ? gather(c.input(i), indices) : c.input(i);
  }
  op.rule.formula(values, node.attrs);
  for (int i = 0; i < op.variable_count(); ++i) {
    const Value next = values.at(node.input_args[i]->name);
    c.assign(i, indices ? scatter(Combiner::kReplace, c.input(i), indices, next) : next);
  }
  return {};
}

void add_update_op(OpRegistry& ops, const UpdateOp& op) {
  ops.add({
      .name = text(op.is_resource ? "Resource" : "", op.is_sparse ? "Sparse" : "", "Apply", op.rule.name),
      .schema = schema_of(op),
      .shape = [op](ShapeContext& c) { infer_shape(op, c); },
      .lower = [op](LowerContext& c) { return lower(op, c); },
  });
}

}  // namespace

void add_update_ops(OpRegistry& ops, const UpdateRule& rule) {
  for (const bool is_resource : {false, true}) {
    if (!is_resource && !rule.has_reference_form) {
      continue;
    }
    add_update_op(ops, {.rule = rule, .is_resource = is_resource, .is_sparse = false});
    if (rule.has_sparse_form) {
      UpdateOp sparse = {.rule = rule, .is_resource = is_resource, .is_sparse = true};
      sparse.rule.gradient = "grad";
      add_update_op(ops, sparse);
    }
  }
}

}  // namespace graphmill::ops
