// Confinement and the cap on memory, where Python cannot see them.
#include "base/limits.h"

#include <graphmill/graphmill.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <regex>

#include "base/error.h"
#include "base/parallel.h"
#include "formats/file.h"
#include "graph/kernel_context.h"
#include "graph/op_def.h"

namespace {

namespace gm = graphmill::v1;

void expect_error(gm::ErrorCode code, const std::string& words, const std::function<void()>& work) {
  try {
    work();
    ADD_FAILURE() << "Nothing was thrown for: " << words;
  } catch (const gm::Error& error) {
    EXPECT_EQ(error.code(), code) << error.what();
    EXPECT_NE(std::string(error.what()).find(words), std::string::npos) << error.what();
  }
}

class LimitsTest : public testing::Test {
 protected:
  void SetUp() override { std::filesystem::create_directories(folder_ + "/other"); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  const std::string folder_ = graphmill::text(testing::TempDir(), "graphmill_limits_", getpid());
  gm::Graph graph_;
};

TEST_F(LimitsTest, AnOpThatTakesAPathIsMarkedAsReachingOutside) {
  const std::regex path(R"(\b\w*(file|path|prefix|dir|token)\w*: string)");
  int marked = 0;
  for (const graphmill::OpDef* op : graphmill::OpRegistry::global().all()) {
    const std::string takes = op->schema.substr(0, op->schema.find("->"));
    if (takes.find("string") != std::string::npos && std::regex_search(takes, path)) {
      EXPECT_TRUE(op->reaches_outside) << op->name;
      ++marked;
    }
  }
  EXPECT_GT(marked, 20);
}

TEST_F(LimitsTest, TheFileLayerStopsAnOpThatLacksTheMark) {
  graphmill::OpRegistry::global().add({
      .name = "ForgetfulWrite",
      .schema = "(target: string) -> ()",
      .is_stateful = true,
      .kernel = [](graphmill::KernelContext& c) -> graphmill::Tensors {
        graphmill::parallel_tasks(
            2, [&](int task) { graphmill::formats::write_file(graphmill::text(c.input(0).string_at(0), task), ""); });
        return {};
      },
  });
  const gm::Operation write =
      graph_.add("ForgetfulWrite", {graph_.constant(gm::Tensor::of_strings({}, {folder_ + "/made"}))});
  expect_error(gm::ErrorCode::kPermissionDenied, "ForgetfulWrite",
               [&] { gm::Session(graph_, 0, {.confined = true}).run(write); });
  EXPECT_FALSE(std::filesystem::exists(folder_ + "/made0") || std::filesystem::exists(folder_ + "/made1"));
  gm::Session(graph_).run(write);
  EXPECT_TRUE(std::filesystem::exists(folder_ + "/made1"));
}

TEST_F(LimitsTest, AConfinedSessionRestoresOnlyFromWithinTheFolder) {
  const gm::Value weight = graph_.variable("weight", gm::Tensor::of<float>({1}, {3}));
  const gm::Session trusted(graph_);
  trusted.initialize();
  trusted.save(folder_ + "/model");

  const gm::Session confined(graph_, 0, {.confined = true});
  confined.restore(folder_);
  confined.restore(folder_ + "/model");
  EXPECT_EQ(confined.evaluate(weight).elements<float>()[0], 3);
  expect_error(gm::ErrorCode::kPermissionDenied, "SaveV2", [&] { confined.save(folder_ + "/model"); });
  graphmill::formats::write_file(folder_ + "/other/checkpoint", "model_checkpoint_path: '../model'");
  expect_error(gm::ErrorCode::kPermissionDenied, "leads out", [&] { confined.restore(folder_ + "/other"); });
}

TEST_F(LimitsTest, TheCapHoldsForASessionAndOnTheTeamsThreads) {
  const gm::Value big = graph_.constant(gm::Tensor::of<float>({1000}, std::vector<float>(1000)));
  expect_error(gm::ErrorCode::kResourceExhausted, "memory_limit is 2000",
               [&] { gm::Session(graph_, 0, {.memory_limit = 2000}).evaluate(big + big); });

  const auto cap = std::make_shared<graphmill::MemoryCap>(1000);
  const graphmill::LimitsScope limits({.memory_cap = cap.get()});
  std::atomic<int> refusals = 0;
  graphmill::parallel_tasks(64, [&](int /*task*/) {
    try {
      const graphmill::Buffer buffer(1000);
    } catch (const graphmill::Error&) {
      ++refusals;
    }
  });
  EXPECT_EQ(refusals, 64);
}

}  // namespace
