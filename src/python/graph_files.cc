// Reading graph files, and the changes that prepare a graph for one.
#include <nanobind/stl/map.h>
#include <nanobind/stl/set.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "formats/graph/editing.h"
#include "formats/graph/meta_graph.h"
#include "formats/tensor_proto.h"
#include "graphmill/meta_graph.pb.h"
#include "python/arrays.h"
#include "python/messages.h"

namespace graphmill::python {
namespace {

using tensorflow::GraphDef;
using tensorflow::MetaGraphDef;
using tensorflow::SavedModel;

template <class Message>
nb::bytes read_file_of(const std::string& path) {
  Message message;
  formats::read_message_file(path, message);
  return to_bytes(message);
}

// Binds a function that changes a GraphDef as one that returns the result.
template <class... Arguments>
auto on_bytes(void (*edit)(GraphDef&, Arguments...)) {
  return [edit](const nb::bytes& bytes, Arguments... arguments) {
    auto graph = from_bytes<GraphDef>(bytes);
    edit(graph, arguments...);
    return to_bytes(graph);
  };
}

// Each value is a dtype's number and an array.
void freeze_variables(GraphDef& graph, const nb::dict& values) {
  std::map<std::string, Tensor> tensors;
  std::vector<nb::object> owners;
  for (auto [name, value] : values) {
    tensors[nb::cast<std::string>(name)] =
        borrow_array(value[1], formats::dtype_from_proto(nb::cast<int>(value[0])), owners.emplace_back());
  }
  formats::freeze_variables(graph, tensors);
}

void replace_with_placeholders(GraphDef& graph, const std::map<std::string, int>& inputs) {
  std::map<std::string, DType> dtypes;
  for (const auto& [name, dtype] : inputs) {
    dtypes[name] = formats::dtype_from_proto(dtype);
  }
  formats::replace_with_placeholders(graph, dtypes);
}

nb::tuple prepare_meta_graph(const nb::bytes& bytes, std::string export_scope, bool clear_devices,
                             bool clear_extraneous_savers, bool strip_default_attrs) {
  auto meta_graph = from_bytes<MetaGraphDef>(bytes);
  std::vector<std::string> unbound = formats::prepare_meta_graph(
      meta_graph, {std::move(export_scope), clear_devices, clear_extraneous_savers, strip_default_attrs});
  return nb::make_tuple(to_bytes(meta_graph), unbound);
}

nb::bytes read_saved_model(const std::string& directory) {
  SavedModel model;
  formats::read_saved_model(directory, model);
  return to_bytes(model);
}

nb::tuple open_saved_model(const std::string& directory, const std::set<std::string>& tags) {
  SavedModel model;
  formats::read_saved_model(directory, model);
  const MetaGraphDef& meta_graph = formats::find_meta_graph(model, tags);
  formats::LoadSteps steps = formats::load_steps(meta_graph, directory);
  return nb::make_tuple(to_bytes(meta_graph), steps.variables_prefix, steps.init_op, steps.asset_paths);
}

void bind(nb::module_& module) {
  module.def("read_graph_def", read_file_of<GraphDef>);
  module.def("read_meta_graph_def", read_file_of<MetaGraphDef>);
  module.def("read_saver_def", read_file_of<tensorflow::SaverDef>);
  module.def("read_saved_model", read_saved_model);
  module.def("open_saved_model", open_saved_model);
  module.def("prepare_meta_graph", prepare_meta_graph);
  module.def("keep_ancestors", on_bytes(formats::keep_ancestors));
  module.def("replace_with_placeholders", on_bytes(replace_with_placeholders));
  module.def("remove_training_nodes", on_bytes(formats::remove_training_nodes));
  module.def("freeze_variables", on_bytes(freeze_variables));
  module.def("fold_batch_norms", on_bytes(formats::fold_batch_norms));
}

const Bindings kBindings(bind);

}  // namespace
}  // namespace graphmill::python
