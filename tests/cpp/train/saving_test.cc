// Saving, rotating and restoring checkpoints, with no Python.
#include <gtest/gtest.h>

#include <filesystem>

#include "base/error.h"
#include "graph/formula.h"
#include "runtime/session.h"
#include "train/checkpoint_history.h"
#include "train/minimize.h"
#include "train/restoring.h"
#include "train/saver_nodes.h"

namespace graphmill::train {
namespace {

// A variable that doubles in each step, with the nodes that save and restore it.
struct Model {
  Model(const std::vector<double>& start, CheckpointFormat format) {
    const Building building(*graph, {});
    weights = make_variable("weights", constant(Tensor::of_doubles(DType::kFloat32, {std::ssize(start)}, start)));
    step = &make_node("AssignAdd", {weights.ref, weights.ref});
    prefix = prefix_input("model");
    const std::vector<SaveSpec> specs = {{"weights", "", DType::kFloat32, weights.ref}};
    saved_path = after_writing(prefix, write_tensors(prefix, specs, format));
    assignment = &assign_restored(weights.ref, read_tensors(prefix, specs)[0], /*reshapes=*/false);
    session.run({}, {}, {weights.initializer});
  }

  std::string write(const std::string& path) {
    return std::string(session.run({{prefix, Tensor::of_strings({}, {path})}}, {saved_path})[0].string_at(0));
  }
  void restore(const std::string& path) { session.run(restore_feeds(*assignment, prefix, path), {}, {assignment}); }
  Dims values() { return session.run({}, {weights.ref})[0].to_ints(); }

  std::shared_ptr<Graph> graph = std::make_shared<Graph>();
  Session session{graph};
  Variable weights;
  const Node* step;
  Output prefix;
  Output saved_path;
  const Node* assignment;
};

class SavingTest : public testing::TestWithParam<CheckpointFormat> {};

TEST_P(SavingTest, AnotherSessionRestoresTheCheckpointsThatAreKept) {
  const std::string folder = testing::TempDir() + "graphmill_saving_test";
  std::filesystem::remove_all(folder);
  Model trained({1, 3}, GetParam());
  CheckpointHistory history{.max_to_keep = 2};
  for (int step = 1; step <= 3; ++step) {
    trained.session.run({}, {}, {trained.step});
    history.save(text(folder, "/model-", step), {}, [&](const std::string& path) { return trained.write(path); });
  }
  const auto state = formats::read_checkpoint_state(folder, "checkpoint").value_or(formats::CheckpointState());
  ASSERT_EQ(state.all, (std::vector{folder + "/model-2", folder + "/model-3"}));

  Model resumed({0, 0}, GetParam());
  resumed.restore(state.latest);
  EXPECT_EQ(resumed.values(), (Dims{8, 24}));
  resumed.restore(state.all[0]);
  EXPECT_EQ(resumed.values(), (Dims{4, 12}));
  EXPECT_THROW(resumed.restore(folder + "/model-1"), Error);

  Model wider({5, 6, 7}, GetParam());
  EXPECT_THROW(wider.restore(state.latest), Error);
  EXPECT_EQ(wider.values(), (Dims{5, 6, 7}));
}

INSTANTIATE_TEST_SUITE_P(Formats, SavingTest, testing::Values(CheckpointFormat::kV1, CheckpointFormat::kV2));

}  // namespace
}  // namespace graphmill::train
