#include "train/saver_nodes.h"

#include "base/error.h"
#include "graph/formula.h"
#include "graph/graph.h"

namespace graphmill::train {
namespace {

Output strings_of(std::span<const SaveSpec> specs, std::string SaveSpec::*field, const std::string& name) {
  std::vector<std::string> strings;
  for (const SaveSpec& spec : specs) {
    strings.push_back(spec.*field);
  }
  return constant(Tensor::of_strings({std::ssize(specs)}, strings), name);
}

Output make_after(const Node& earlier, std::string_view type, Outputs inputs, std::string_view name = {}) {
  BuildScope scope = Building::current().scope;
  scope.control_inputs.push_back(&earlier);
  const Building after(Building::current().graph, scope);
  return make(type, std::move(inputs), {}, name);
}

}  // namespace

Output prefix_input(const std::string& default_prefix) {
  const Output given = constant(Tensor::of_strings({}, {default_prefix}), "filename/input");
  const Output filename = make("PlaceholderWithDefault", {given}, {{"shape", Shape()}}, "filename");
  return make("PlaceholderWithDefault", {filename}, {{"shape", Shape()}}, "Const");
}

const Node& write_tensors(Output prefix, std::span<const SaveSpec> specs, CheckpointFormat format) {
  const bool is_v2 = format == CheckpointFormat::kV2;
  const std::string name = is_v2 ? "SaveV2" : "save";
  Outputs inputs = {prefix, strings_of(specs, &SaveSpec::key, name + "/tensor_names"),
                    strings_of(specs, &SaveSpec::slice, name + (is_v2 ? "/shape_and_slices" : "/shapes_and_slices"))};
  for (const SaveSpec& spec : specs) {
    inputs.push_back(spec.value);
  }
  return make_node(is_v2 ? "SaveV2" : "SaveSlices", std::move(inputs), {}, name);
}

Output after_writing(Output prefix, const Node& write) {
  return make_after(write, "Identity", {prefix}, "control_dependency");
}

Output write_in_shards(Output prefix, int shard_count, CheckpointFormat format,
                       FunctionRef<const Node&(Output prefix, int shard)> write) {
  const Output count = constant(Tensor::scalar(DType::kInt32, shard_count), "num_shards");
  Outputs written;
  for (int shard = 0; shard < shard_count; ++shard) {
    const Output number = constant(Tensor::scalar(DType::kInt32, shard), "ShardedFilename/shard");
    const Output shard_prefix = make("ShardedFilename", {prefix, number, count});
    written.push_back(after_writing(shard_prefix, write(shard_prefix, shard)));
  }
  const Output all_written = stack(written);
  if (format == CheckpointFormat::kV1) {
    return make_after(*all_written.node, "ShardedFilespec", {prefix, count});
  }
  const Node& merge = make_node("MergeV2Checkpoints", {all_written, prefix}, {{"delete_old_dirs", false}});
  return make_after(merge, "Identity", {prefix});
}

Outputs read_tensors(Output prefix, std::span<const SaveSpec> specs, std::string_view name) {
  name = name.empty() ? "RestoreV2" : name;
  std::vector<DType> dtypes;
  for (const SaveSpec& spec : specs) {
    dtypes.push_back(spec.dtype);
  }
  const Outputs inputs = {prefix, strings_of(specs, &SaveSpec::key, text(name, "/tensor_names")),
                          strings_of(specs, &SaveSpec::slice, text(name, "/shape_and_slices"))};
  return make_node("RestoreV2", inputs, {{"dtypes", dtypes}}, name).all_outputs();
}

const Node& assign_restored(Output variable, Output value, bool reshapes) {
  const bool is_resource = variable.dtype() == DType::kResource;
  const Shape& shape = is_resource ? variable_shape(*variable.info().variable) : variable.shape();
  if (reshapes) {
    value = reshape(value, shape_of(variable));
  }
  if (is_resource) {
    return make_node("AssignVariableOp", {variable, make("Identity", {value})});
  }
  return make_node("Assign", {variable, value}, {{"validate_shape", !reshapes && shape.is_full()}});
}

}  // namespace graphmill::train
