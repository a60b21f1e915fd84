#include "formats/graph/graph_import.h"

#include <algorithm>

#include "base/error.h"
#include "formats/graph/importer.h"
#include "graph/graph_state.h"

namespace graphmill::formats {
namespace {

void check_requests(const GraphRecord& file, const NodeImporter& importer, const ImportOptions& options) {
  for (const auto& mapping : options.input_map) {
    const InputName& name = mapping.first;
    auto uses_it = [&name](const NodeRecord& node) { return std::ranges::count(node.inputs, name) > 0; };
    if (!importer.has(name) && std::ranges::none_of(file.nodes, uses_it)) {
      invalid("Attempted to map inputs that were not found in graph_def: it has no '", name, "'.");
    }
  }
  for (const InputName& name : options.wanted) {
    if (!importer.has(name) && !options.input_map.contains(name)) {
      invalid("Requested return element '", name.node, "' is not in the GraphDef.");
    }
  }
}

}  // namespace

Outputs import_graph(const GraphRecord& file, Graph& graph, const ImportOptions& options) {
  const FlowBuilder::Mark before = FlowBuilder(graph).mark();
  try {
    Import import{
        .library = file.library, .root = graph, .differentiate = options.differentiate, .allowance = file.allowance};
    for (const Function* function : all_functions(graph)) {
      import.function_names.insert(function->name);
    }
    NodeImporter importer(import, graph, options.scope, file.nodes, options.input_map);
    check_requests(file, importer, options);
    importer.add_nodes();
    Outputs found;
    for (const InputName& name : options.wanted) {
      found.push_back(importer.find(name));
    }
    return found;
  } catch (Error& error) {
    FlowBuilder(graph).roll_back(before);
    error.origin = kNoOrigin;
    if (error.code == ErrorCode::kInvalidArgument || error.code == ErrorCode::kTypeError) {
      error.code = ErrorCode::kValueError;
    }
    throw;
  }
}

}  // namespace graphmill::formats
