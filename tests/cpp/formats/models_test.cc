// A model's way through files, with no Python.
#include <gtest/gtest.h>

#include "base/error.h"
#include "formats/graph/graph_export.h"
#include "formats/graph/graph_import.h"
#include "formats/graph/graph_reader.h"
#include "formats/message_file.h"
#include "graph/formula.h"
#include "graphmill/graph.pb.h"
#include "runtime/session.h"

namespace graphmill::formats {
namespace {

Output strings(Dims dims, const std::vector<std::string>& values) {
  return constant(Tensor::of_strings(std::move(dims), values));
}

// Saves the weights 1 and 2, and returns a graph that restores and squares them.
tensorflow::GraphDef save_model(const std::string& prefix) {
  auto graph = std::make_shared<Graph>();
  const Building building(*graph, {});
  Output weights = make("VariableV2", {}, {{"shape", Shape{2}}, {"dtype", DType::kFloat32}});
  Output start = make("Assign", {weights, constant(Tensor::of_doubles(DType::kFloat32, {2}, {1, 2}))});
  Outputs place = {strings({}, {prefix}), strings({1}, {"weights"}), strings({1}, {""})};
  Output stored = make("RestoreV2", place, {{"dtypes", std::vector{DType::kFloat32}}});
  make("Square", {make("Assign", {weights, stored})}, {}, "squares");
  place.push_back(start);
  Session(graph).run({}, {}, {&make_node("SaveV2", place)});
  tensorflow::GraphDef proto;
  export_graph(*graph, 0, /*add_shapes=*/false, proto);
  return proto;
}

TEST(Models, AnImportedGraphRestoresItsCheckpoint) {
  const GraphRecord file = read_graph(save_model(testing::TempDir() + "graphmill_models_test"), {});
  auto graph = std::make_shared<Graph>();
  const Outputs squares = import_graph(file, *graph, {.wanted = {{"squares"}}});
  EXPECT_EQ(Session(graph).run({}, squares)[0].to_ints(), (Dims{1, 4}));
}

// Empty if the graph is imported, within a small allowance.
std::string refusal_of(const std::string& nodes) {
  tensorflow::GraphDef proto;
  parse_text_message("", "node { name: 'x' op: 'Placeholder' attr { key: 'dtype' value { type: DT_FLOAT } } }" + nodes,
                     proto);
  try {
    Graph graph;
    import_graph(read_graph(proto, {}, {.spare_bytes = 0}), graph, {});
  } catch (const Error& error) {
    return error.message;
  }
  return "";
}

std::string library_of(const std::string& name, const std::string& nodes) {
  return text("library { function { signature { name: '", name, "' } ", nodes, " } }");
}

std::string unpacking(int count) {
  return text("{ name: 'y' op: 'Unpack' input: 'x' attr { key: 'num' value { i: ", count, " } } }");
}

// Each function calls the next one twice.
std::string doubling_calls(int depth) {
  std::string file = "node { name: 'y' op: 'f0' }" + library_of(text("f", depth), "");
  for (int i = 0; i < depth; ++i) {
    file += library_of(text("f", i),
                       text("node_def { name: 'a' op: 'f", i + 1, "' } node_def { name: 'b' op: 'f", i + 1, "' }"));
  }
  return file;
}

TEST(Models, AFewBytesCannotStandForVeryManyTensors) {
  EXPECT_EQ(refusal_of("node " + unpacking(10)), "");
  EXPECT_EQ(refusal_of(doubling_calls(3)), "");
  for (const std::string& nodes : {
           "node " + unpacking(100'000),
           library_of("f", "node_def " + unpacking(100'000)),
           library_of("f", "node_def { name: 'a' op: 'Warp' input: 'a:values:4000' }"),
           doubling_calls(60),
       }) {
    EXPECT_NE(refusal_of(nodes).find("the limit for a file of its size"), std::string::npos) << nodes;
  }
}

}  // namespace
}  // namespace graphmill::formats
