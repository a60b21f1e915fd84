// The nodes that tf.train.Saver asks of src/train.
#include <nanobind/stl/string.h>

#include "python/arrays.h"
#include "train/restoring.h"
#include "train/saver_nodes.h"

namespace graphmill::python {
namespace {

using train::CheckpointFormat;

// From tuples of a key, a slice, a dtype's number, and a tensor or None.
std::vector<train::SaveSpec> to_specs(const nb::list& given) {
  std::vector<train::SaveSpec> specs;
  for (nb::handle spec : given) {
    specs.push_back({nb::cast<std::string>(spec[0]), nb::cast<std::string>(spec[1]),
                     static_cast<DType>(nb::cast<int>(spec[2])), spec[3].is_none() ? Output() : to_output(spec[3])});
  }
  return specs;
}

CheckpointFormat to_format(bool is_v2) { return is_v2 ? CheckpointFormat::kV2 : CheckpointFormat::kV1; }

nb::object prefix_input(nb::handle graph, const std::string& default_prefix) {
  const PythonBuilding building(graph);
  return wrap(graph, train::prefix_input(default_prefix));
}

nb::object write_tensors(nb::handle graph, nb::handle prefix, const nb::list& specs, bool is_v2) {
  const PythonBuilding building(graph);
  return wrap(graph, train::write_tensors(to_output(prefix), to_specs(specs), to_format(is_v2)));
}

nb::object after_writing(nb::handle graph, nb::handle prefix, nb::handle write) {
  const PythonBuilding building(graph);
  return wrap(graph, train::after_writing(to_output(prefix), to_node(write)));
}

nb::object write_in_shards(nb::handle graph, nb::handle prefix, int count, bool is_v2, const nb::callable& write) {
  const PythonBuilding building(graph);
  const auto write_shard = [&](Output shard_prefix, int shard) -> const Node& {
    return to_node(write(wrap(graph, shard_prefix), shard));
  };
  return wrap(graph, train::write_in_shards(to_output(prefix), count, to_format(is_v2), write_shard));
}

nb::list read_tensors(nb::handle graph, nb::handle prefix, const nb::list& specs, const std::string& name) {
  const PythonBuilding building(graph);
  nb::list tensors;
  for (Output tensor : train::read_tensors(to_output(prefix), to_specs(specs), name)) {
    tensors.append(wrap(graph, tensor));
  }
  return tensors;
}

nb::object assign_restored(nb::handle graph, nb::handle variable, nb::handle value, bool reshapes) {
  const PythonBuilding building(graph);
  return wrap(graph, train::assign_restored(to_output(variable), to_output(value), reshapes));
}

nb::dict restore_feeds(nb::handle graph, nb::handle restore, nb::handle prefix_input, const std::string& prefix,
                       bool is_confined) {
  nb::dict feeds;
  for (const auto& [tensor, value] :
       train::restore_feeds(to_node(restore), to_output(prefix_input), prefix, is_confined)) {
    feeds[wrap(graph, tensor)] = to_result(value);
  }
  return feeds;
}

void bind(nb::module_& module) {
  module.def("prefix_input", prefix_input);
  module.def("write_tensors", write_tensors);
  module.def("after_writing", after_writing);
  module.def("write_in_shards", write_in_shards);
  module.def("read_tensors", read_tensors);
  module.def("assign_restored", assign_restored);
  module.def("restore_feeds", restore_feeds);
}

const Bindings kBindings(bind);

}  // namespace
}  // namespace graphmill::python
