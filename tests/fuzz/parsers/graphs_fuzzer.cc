// Graph files are read, imported, which infers their shapes, and exported again. Nothing is run.
#include <array>

#include "autodiff/dense_gradients.h"
#include "formats/graph/context_export.h"
#include "formats/graph/graph_export.h"
#include "formats/graph/graph_import.h"
#include "formats/graph/graph_reader.h"
#include "formats/graph/meta_graph.h"
#include "formats/message_file.h"
#include "graph_input.h"
#include "graphmill/control_flow.pb.h"

namespace graphmill::fuzz {
namespace {

// A small file may rightly take memory up to these limits. With low ones, a large allocation has escaped them.
constexpr formats::GraphLimits kLimits = {.constant_bytes = 1 << 16, .spare_bytes = 1 << 16};

// Shape rules are not instrumented, so libFuzzer is told of each op type and rank that it gets past them.
[[gnu::section("__libfuzzer_extra_counters")]] std::array<uint8_t, 1 << 14> imported_ops;

void note_ops(const Graph& graph) {
  for (int id = 0; id < graph.node_count(); ++id) {
    if (const Node& node = graph.node(id); node.def != nullptr) {
      const int rank = node.outputs.empty() ? 0 : std::min(node.outputs[0].shape.rank(), 2);
      imported_ops[(std::hash<std::string>()(node.type) + rank) % imported_ops.size()] = 1;
    }
  }
}

void import_file(GraphInput input) {
  formats::read_message_file(write_scratch("graph", input.file), input.message());
  const tensorflow::MetaGraphDef& meta_graph = input.meta_graph;
  is_accepted([&] { formats::load_steps(meta_graph, "model"); });
  const formats::GraphRecord record =
      formats::read_graph(meta_graph.graph_def(), meta_graph.meta_info_def().stripped_op_list(), kLimits);
  formats::lacking_ops(record);

  Graph graph;
  const Building building(graph, {});
  if (!is_accepted([&] { formats::import_graph(record, graph, {.differentiate = autodiff::dense_gradients}); })) {
    return require(graph.node_count() == 0, "a failed import leaves no node behind");
  }
  note_ops(graph);
  tensorflow::GraphDef exported;
  formats::export_graph(graph, 0, /*add_shapes=*/true, exported);
  tensorflow::ControlFlowContextDef contexts;
  formats::export_contexts(graph, contexts);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  is_accepted([&] { import_file(GraphInput(as_bytes(data, size))); });
  return 0;
}

}  // namespace graphmill::fuzz
