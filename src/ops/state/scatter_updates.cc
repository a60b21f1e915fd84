// Ops that change some rows or elements of a variable. Their inputs are the variable, the indices and the updates.
#include "ops/state/variable_rules.h"

namespace graphmill::ops {
namespace {

// Requires one update for each of `positions`, shaped like the variable without its first `indexed_axes`.
void require_updates_fit(const ShapeContext& c, Dims positions, int64_t indexed_axes) {
  const Dims& variable = c.input(0).dims();
  positions.insert(positions.end(), variable.begin() + indexed_axes, variable.end());
  if (!c.input(2).is_compatible_with(positions)) {
    invalid("indices of shape ", c.input(1), " into a variable of shape ", c.input(0), " need updates of shape ",
            Shape(positions), ", but they have shape ", c.input(2), ".");
  }
}

void row_update_shape(ShapeContext& c) {
  require_variable_dtype(c, c.dtype(2));
  Shape variable = c.require_min_rank(0, 1);
  if (variable.has_rank() && c.input(1).has_rank() && c.input(2).rank() != 0) {
    require_updates_fit(c, c.input(1).dims(), 1);
  }
  set_reference_shape(c, variable);
}

void add_row_update(OpRegistry& ops, const std::string& verb, Combiner combiner, const std::string& dtypes) {
  OpDef def = {
      .name = "Scatter" + verb,
      .schema = text("(ref: writes ref T, indices: Tindices, updates: T; use_locking: bool = ",
                     combiner == Combiner::kReplace ? "true" : "false", ") -> (output_ref: ref T) where T: ", dtypes,
                     ", Tindices: index"),
      .shape = row_update_shape,
      .gradient = no_gradient,
      .lower = [combiner](LowerContext& c) -> Values {
        c.assign(0, ir::scatter(combiner, c.input(0), c.input(1), c.input(2)));
        return {};
      },
  };
  ops.add(def);
  def.name = "ResourceScatter" + verb;
  def.schema = text("(resource: writes resource, indices: Tindices, updates: dtype) -> () where dtype: ", dtypes,
                    ", Tindices: index");
  ops.add(def);
}

void add_row_updates(OpRegistry& ops) {
  add_row_update(ops, "Update", Combiner::kReplace, "any");
  add_row_update(ops, "Add", Combiner::kAdd, "number");
  add_row_update(ops, "Sub", Combiner::kSub, "number");
  add_row_update(ops, "Mul", Combiner::kMul, "number");
  add_row_update(ops, "Div", Combiner::kDiv, "number");
  add_row_update(ops, "Min", Combiner::kMin, "real");
  add_row_update(ops, "Max", Combiner::kMax, "real");
}

void coordinate_update_shape(ShapeContext& c) {
  require_variable_dtype(c, c.dtype(2));
  Shape variable = c.require_min_rank(0, 1);
  Shape indices = c.require_min_rank(1, 1);
  int64_t depth = indices[-1];
  if (variable.has_rank() && depth != kUnknown) {
    if (depth < 1 || depth > variable.rank()) {
      invalid("each index has ", depth, " coordinates, but a variable of shape ", variable, " takes from 1 to ",
              variable.rank(), ".");
    }
    require_updates_fit(c, Dims(indices.dims().begin(), indices.dims().end() - 1), depth);
  }
  set_reference_shape(c, variable);
}

// Turns each row of `coordinates` into a row-major offset within `extents`.
Value checked_offsets(Value coordinates, const Dims& extents) {
  ir::Builder& builder = *coordinates.builder;
  Value wide = ir::cast(coordinates, DType::kInt64);
  ir::check((wide >= 0) & (wide < builder.ints(DType::kInt64, extents)), wide,
            [extents](const Dims& position, const std::string& value) {
              return text("indices", position, " = ", value, " is not in [0, ", extents[position.back()], ").");
            });
  return ir::sum(wide * builder.ints(DType::kInt64, ir::Layout::dense(extents).strides), {-1});
}

Values lower_coordinate_update(LowerContext& c, Combiner combiner) {
  Dims dims = c.input(0).dims();
  auto first_free_axis = dims.begin() + c.input(1).dim(-1);
  Dims indexed(dims.begin(), first_free_axis);
  Dims row_dims = {element_count(indexed)};
  row_dims.insert(row_dims.end(), first_free_axis, dims.end());
  Value rows = ir::reshape(c.input(0), row_dims);
  c.assign(0, ir::reshape(ir::scatter(combiner, rows, checked_offsets(c.input(1), indexed), c.input(2)), dims));
  return {};
}

void add_coordinate_update(OpRegistry& ops, const std::string& verb, Combiner combiner, const std::string& dtypes) {
  std::string where = text(" where T: ", dtypes, ", Tindices: index");
  OpDef def = {
      .name = "ScatterNd" + verb,
      .schema = text("(ref: writes ref T, indices: Tindices, updates: T; use_locking: bool = ",
                     combiner == Combiner::kReplace ? "true" : "false", ") -> (output_ref: ref T)", where),
      .shape = coordinate_update_shape,
      .gradient = no_gradient,
      .lower = [combiner](LowerContext& c) { return lower_coordinate_update(c, combiner); },
  };
  ops.add(def);
  def.name = "ResourceScatterNd" + verb;
  def.schema = "(ref: writes resource, indices: Tindices, updates: T; use_locking: bool = true) -> ()" + where;
  ops.add(def);
}

void add_coordinate_updates(OpRegistry& ops) {
  add_coordinate_update(ops, "Update", Combiner::kReplace, "any");
  add_coordinate_update(ops, "Add", Combiner::kAdd, "number");
  add_coordinate_update(ops, "Sub", Combiner::kSub, "number");
}

const OpFamily kRowUpdates(add_row_updates);
const OpFamily kCoordinateUpdates(add_coordinate_updates);

}  // namespace
}  // namespace graphmill::ops
