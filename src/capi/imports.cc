// Imports GraphDefs.
#include <set>

#include "autodiff/gradients.h"
#include "capi/graphs.h"
#include "formats/graph/graph_reader.h"

struct TF_ImportGraphDefOptions {
  std::string prefix;
  std::string default_device;
  bool uniquifies_names = false;
  bool uniquifies_prefix = false;
  std::map<graphmill::formats::InputName, TF_Output> input_map;
  std::vector<TF_Operation*> control_dependencies;
  std::vector<graphmill::formats::InputName> return_outputs;
  std::vector<std::string> return_operations;
  bool has_failed = false;  // Its setters have no status.
};

struct TF_ImportGraphDefResults {
  std::vector<TF_Output> outputs;
  std::vector<TF_Operation*> operations;
  std::vector<std::string> unused_names;
  std::vector<const char*> unused_name_pointers;
  std::vector<int> unused_indexes;
};

namespace graphmill::capi {
namespace {

using formats::InputName;

template <class Change>
void set_option(TF_ImportGraphDefOptions* options, Change change) noexcept {
  if (options == nullptr) {
    return;
  }
  try {
    change();
  } catch (...) {
    options->has_failed = true;
  }
}

template <class Item>
void expose(const std::vector<Item>& items, int* count, Item** first) noexcept {
  guarded(nullptr, [&] {
    required(count, "the place for the count") = static_cast<int>(items.size());
    required(first, "the place for the array") = const_cast<Item*>(items.data());
  });
}

std::string prefix_for(const Graph& graph, const TF_ImportGraphDefOptions& options) {
  std::string scope = options.prefix;
  if (scope.ends_with('/')) {
    scope.pop_back();
  }
  return scope.empty() ? "" : (options.uniquifies_prefix ? free_scope(graph, scope) : scope) + "/";
}

void require_free_names(const Graph& graph, const tensorflow::GraphDef& file, const std::string& prefix) {
  for (const tensorflow::NodeDef& node : file.node()) {
    if (graph.find_node(prefix + node.name()) != nullptr) {
      invalid("the graph already has a node named '", prefix, node.name(), "'. Import with another prefix, or call ",
              "TF_ImportGraphDefOptionsSetUniquifyNames.");
    }
  }
}

// Moves the mappings that mean something for this file to `import`, and lists the others in `results`.
void sort_mappings(const Graph& graph, const tensorflow::GraphDef& file, const TF_ImportGraphDefOptions& options,
                   formats::ImportOptions& import, TF_ImportGraphDefResults& results) {
  std::set<std::string_view> defined;
  std::set<InputName> used;
  for (const tensorflow::NodeDef& node : file.node()) {
    defined.insert(node.name());
    std::ranges::transform(node.input(), std::inserter(used, used.end()), formats::parse_input_name);
  }
  for (const auto& [name, target] : options.input_map) {
    if (defined.contains(name.node) || used.contains(name)) {
      import.input_map[name] =
          name.is_control() ? Output{&node_of(target.oper, graph), InputName::kControl} : output_of(target, graph);
    } else {
      results.unused_names.push_back(name.node);
      results.unused_indexes.push_back(name.index);
    }
  }
  for (const std::string& name : results.unused_names) {
    results.unused_name_pointers.push_back(name.c_str());
  }
}

std::unique_ptr<TF_ImportGraphDefResults> import_buffer(TF_Graph& graph, const TF_Buffer& buffer,
                                                        const TF_ImportGraphDefOptions& options) {
  if (options.has_failed) {
    invalid("one of the import's options could not be set, as when a name is null or an index negative.");
  }
  tensorflow::GraphDef file;
  parse_message(buffer.data, buffer.length, file);
  const std::lock_guard lock(graph.mutex);
  const Graph& engine = *graph.engine;
  const std::vector<TF_Operation*>& dependencies = options.control_dependencies;
  formats::ImportOptions import{
      .scope = {.name_prefix = prefix_for(engine, options),
                .control_inputs = nodes_of(dependencies.data(), static_cast<int>(dependencies.size()), engine),
                .device = options.default_device},
      .wanted = options.return_outputs};
  if (!options.uniquifies_names) {
    require_free_names(engine, file, import.scope.name_prefix);
  }
  for (const std::string& name : options.return_operations) {
    import.wanted.push_back({name, InputName::kControl});
  }
  auto results = std::make_unique<TF_ImportGraphDefResults>();
  if (!options.input_map.empty()) {
    sort_mappings(engine, file, options, import, *results);
  }
  for (Output found : import_into(graph, std::move(file), std::move(import))) {
    if (results->outputs.size() < options.return_outputs.size()) {
      results->outputs.push_back(c_output_of(found));
    } else {
      results->operations.push_back(operation_of(found.node));
    }
  }
  return results;
}

Outputs differentiate_densely(const Outputs& ys, const Outputs& seeds, const Outputs& xs) {
  Outputs dense;
  std::ranges::transform(
      autodiff::gradients(ys, xs, {.seeds = {seeds.begin(), seeds.end()}, .zeros_if_unconnected = true}),
      std::back_inserter(dense), to_dense);
  return dense;
}

}  // namespace

Outputs import_into(TF_Graph& graph, tensorflow::GraphDef file, formats::ImportOptions options,
                    const tensorflow::OpList& producer_ops) {
  const std::lock_guard lock(graph.mutex);
  add_missing_functions(graph.library, *file.mutable_library());
  options.differentiate = differentiate_densely;
  const Building building(*graph.engine, options.scope);
  Outputs found = formats::import_graph(formats::read_graph(file, producer_ops), *graph.engine, options);
  add_missing_functions(file.library(), graph.library);
  return found;
}

std::pair<InputName, Output> mapping_to_itself(Output output) { return {{output.node->name, output.index}, output}; }

extern "C" {

TF_ImportGraphDefOptions* TF_NewImportGraphDefOptions() { return new (std::nothrow) TF_ImportGraphDefOptions; }
void TF_DeleteImportGraphDefOptions(TF_ImportGraphDefOptions* opts) { delete opts; }

void TF_ImportGraphDefOptionsSetPrefix(TF_ImportGraphDefOptions* opts, const char* prefix) {
  set_option(opts, [&] { opts->prefix = name_of(prefix); });
}

void TF_ImportGraphDefOptionsSetDefaultDevice(TF_ImportGraphDefOptions* opts, const char* device) {
  set_option(opts, [&] { opts->default_device = name_of(device); });
}

void TF_ImportGraphDefOptionsSetUniquifyNames(TF_ImportGraphDefOptions* opts, unsigned char uniquify_names) {
  set_option(opts, [&] { opts->uniquifies_names = uniquify_names != 0; });
}

void TF_ImportGraphDefOptionsSetUniquifyPrefix(TF_ImportGraphDefOptions* opts, unsigned char uniquify_prefix) {
  set_option(opts, [&] { opts->uniquifies_prefix = uniquify_prefix != 0; });
}

void TF_ImportGraphDefOptionsAddInputMapping(TF_ImportGraphDefOptions* opts, const char* src_name, int src_index,
                                             TF_Output dst) {
  set_option(opts, [&] { opts->input_map[{name_of(src_name), src_index}] = dst; });
}

void TF_ImportGraphDefOptionsRemapControlDependency(TF_ImportGraphDefOptions* opts, const char* src_name,
                                                    TF_Operation* dst) {
  TF_ImportGraphDefOptionsAddInputMapping(opts, src_name, InputName::kControl, {dst, InputName::kControl});
}

void TF_ImportGraphDefOptionsAddControlDependency(TF_ImportGraphDefOptions* opts, TF_Operation* oper) {
  set_option(opts, [&] { opts->control_dependencies.push_back(oper); });
}

void TF_ImportGraphDefOptionsAddReturnOutput(TF_ImportGraphDefOptions* opts, const char* oper_name, int index) {
  set_option(opts, [&] {
    opts->has_failed = opts->has_failed || index < 0;
    opts->return_outputs.push_back({name_of(oper_name), index});
  });
}

int TF_ImportGraphDefOptionsNumReturnOutputs(const TF_ImportGraphDefOptions* opts) {
  return static_cast<int>(or_empty(opts).return_outputs.size());
}

void TF_ImportGraphDefOptionsAddReturnOperation(TF_ImportGraphDefOptions* opts, const char* oper_name) {
  set_option(opts, [&] { opts->return_operations.push_back(name_of(oper_name)); });
}

int TF_ImportGraphDefOptionsNumReturnOperations(const TF_ImportGraphDefOptions* opts) {
  return static_cast<int>(or_empty(opts).return_operations.size());
}

TF_ImportGraphDefResults* TF_GraphImportGraphDefWithResults(TF_Graph* graph, const TF_Buffer* graph_def,
                                                            const TF_ImportGraphDefOptions* options,
                                                            TF_Status* status) {
  return guarded(status, [&] {
    return import_buffer(required(graph, "the graph"), required(graph_def, "the GraphDef"),
                         required(options, "the import's options"))
        .release();
  });
}

void TF_GraphImportGraphDef(TF_Graph* graph, const TF_Buffer* graph_def, const TF_ImportGraphDefOptions* options,
                            TF_Status* status) {
  delete TF_GraphImportGraphDefWithResults(graph, graph_def, options, status);
}

void TF_GraphImportGraphDefWithReturnOutputs(TF_Graph* graph, const TF_Buffer* graph_def,
                                             const TF_ImportGraphDefOptions* options, TF_Output* return_outputs,
                                             int num_return_outputs, TF_Status* status) {
  guarded(status, [&] {
    const size_t wanted = required(options, "the import's options").return_outputs.size();
    if (array_of(return_outputs, num_return_outputs).size() != wanted) {
      invalid("the options ask for ", wanted, " outputs, but num_return_outputs is ", num_return_outputs, ".");
    }
    const auto results = import_buffer(required(graph, "the graph"), required(graph_def, "the GraphDef"), *options);
    std::ranges::copy(results->outputs, return_outputs);
  });
}

void TF_ImportGraphDefResultsReturnOutputs(TF_ImportGraphDefResults* results, int* num_outputs, TF_Output** outputs) {
  expose(or_empty(results).outputs, num_outputs, outputs);
}

void TF_ImportGraphDefResultsReturnOperations(TF_ImportGraphDefResults* results, int* num_opers,
                                              TF_Operation*** opers) {
  expose(or_empty(results).operations, num_opers, opers);
}

void TF_ImportGraphDefResultsMissingUnusedInputMappings(TF_ImportGraphDefResults* results,
                                                        int* num_missing_unused_input_mappings, const char*** src_names,
                                                        int** src_indexes) {
  expose(or_empty(results).unused_name_pointers, num_missing_unused_input_mappings, src_names);
  expose(or_empty(results).unused_indexes, num_missing_unused_input_mappings, src_indexes);
}

void TF_DeleteImportGraphDefResults(TF_ImportGraphDefResults* results) { delete results; }

}  // extern "C"

}  // namespace graphmill::capi
