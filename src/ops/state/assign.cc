// Ops that give a whole variable a new value.
#include "ops/state/variable_rules.h"

namespace graphmill::ops {
namespace {

Shape require_value_fits(const ShapeContext& c, std::string_view advice) {
  std::optional<Shape> merged = merge_shapes(c.input(0), c.input(1));
  if (!merged) {
    invalid("the variable has shape ", c.input(0), " but the value has shape ", c.input(1), "; the two must match.",
            advice);
  }
  return *merged;
}

Values lower_assign(LowerContext& c) {
  c.assign(0, c.input(1));
  return {};
}

void add_assigns(OpRegistry& ops) {
  ops.add({
      .name = "Assign",
      .schema = "(ref: writes ref T, value: T; validate_shape: bool = true, use_locking: bool = true)"
                " -> (output_ref: ref T) where T: any",
      .shape =
          [](ShapeContext& c) {
            c.output(0) = c.attr("validate_shape").as_bool()
                              ? require_value_fits(c, " To change a variable's shape, pass validate_shape=False.")
                              : c.input(1);
          },
      .gradient = no_gradient,
      .lower = lower_assign,
  });
  ops.add({
      .name = "AssignVariableOp",
      .schema = "(resource: writes resource, value: dtype) -> () where dtype: any",
      .shape =
          [](ShapeContext& c) {
            require_variable_dtype(c, c.dtype(1));
            // Only what is known when the graph is built has to fit: in a run, the variable takes the value's shape.
            const Shape& declared = variable_shape(variable_of(c));
            const Shape& value = c.node().inputs[1].shape();
            if (!declared.is_compatible_with(value)) {
              invalid("the variable has shape ", declared, " but the value has shape ", value, "; the two must match.");
            }
          },
      .gradient = no_gradient,
      .lower = lower_assign,
  });
}

void add_increment(OpRegistry& ops, const std::string& name, Opcode opcode) {
  OpDef def = {
      .name = name,
      .schema = "(ref: writes ref T, value: T; use_locking: bool = false) -> (output_ref: ref T) where T: number",
      .shape =
          [](ShapeContext& c) {
            require_variable_dtype(c, c.dtype(1));
            set_reference_shape(c, require_value_fits(c, " An update does not broadcast."));
          },
      .gradient = no_gradient,
      .lower = [opcode](LowerContext& c) -> Values {
        c.assign(0, ir::map(opcode, c.input(0), c.input(1)));
        return {};
      },
  };
  ops.add(def);
  def.name = name + "VariableOp";
  def.schema = "(resource: writes resource, value: dtype) -> () where dtype: number";
  ops.add(def);
}

void add_increments(OpRegistry& ops) {
  add_increment(ops, "AssignAdd", Opcode::kAdd);
  add_increment(ops, "AssignSub", Opcode::kSub);
}

Values lower_count_up_to(LowerContext& c) {
  Value count = c.input(0);
  int64_t limit = c.attr("limit").as_int();
  Value bound = c.builder().constant(Tensor::of_ints(DType::kInt64, {}, {limit}));
  auto message = [limit](const Dims& /*position*/, const std::string& /*value*/) {
    return text("Reached limit of ", limit, ".");
  };
  ir::check(ir::cast(count, DType::kInt64) < bound, count, message, ErrorCode::kOutOfRange);
  c.assign(0, count + 1);
  return {count};
}

void add_counters(OpRegistry& ops) {
  OpDef def = {
      .name = "CountUpTo",
      .schema = "(ref: writes ref T; limit: int) -> (output: T) where T: index",
      .shape =
          [](ShapeContext& c) {
            require_variable_dtype(c, c.attr("T").as_dtype());
            c.output(0) = c.require_rank(0, 0);
          },
      .gradient = no_gradient,
      .lower = lower_count_up_to,
  };
  ops.add(def);
  def.name = "ResourceCountUpTo";
  def.schema = "(resource: writes resource; limit: int) -> (output: T) where T: index";
  ops.add(def);
}

const OpFamily kAssigns(add_assigns);
const OpFamily kIncrements(add_increments);
const OpFamily kCounters(add_counters);

}  // namespace
}  // namespace graphmill::ops
