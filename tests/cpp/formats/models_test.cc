// A model's way through files, with no Python.
#include <gtest/gtest.h>

#include "formats/graph/graph_export.h"
#include "formats/graph/graph_import.h"
#include "formats/graph/graph_reader.h"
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

}  // namespace
}  // namespace graphmill::formats
