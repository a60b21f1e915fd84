#include "train/minimize.h"

#include <gtest/gtest.h>

#include <cmath>
#include <thread>

#include "base/error.h"
#include "graph/formula.h"
#include "runtime/session.h"

namespace graphmill::train {
namespace {

using Feeds = std::vector<std::pair<Output, Tensor>>;

struct Recipe {
  std::string label;
  Algorithm algorithm;
  std::map<std::string, double> hyperparameters;
};

void PrintTo(const Recipe& recipe, std::ostream* out) {
  *out << recipe.label;
}  // NOLINT(readability-identifier-naming)

std::vector<Recipe> recipes() {
  const std::map<std::string, double> rms = {{"lr", 0.01}, {"rho", 0.9}, {"momentum", 0.5}, {"epsilon", 1e-6}};
  return {
      {"GradientDescent", gradient_descent(), {{"lr", 0.5}}},
      {"Momentum", momentum(false), {{"lr", 0.1}, {"momentum", 0.9}}},
      {"Nesterov", momentum(true), {{"lr", 0.1}, {"momentum", 0.9}}},
      {"Adam", adam(), {{"lr", 0.05}, {"beta1", 0.9}, {"beta2", 0.999}, {"epsilon", 1e-8}}},
      {"Adagrad", adagrad(0.1), {{"lr", 0.5}}},
      {"Adadelta", adadelta(), {{"lr", 1}, {"rho", 0.95}, {"epsilon", 1e-3}}},
      {"RMSProp", rms_prop(false), rms},
      {"CenteredRMSProp", rms_prop(true), rms},
      {"Ftrl", ftrl(0.1, false), {{"lr", 0.5}, {"l1", 0}, {"l2", 0}, {"lr_power", -0.5}}},
  };
}

Variable scattered_weights(const std::string& name, const Dims& dims) {
  std::vector<double> values(element_count(dims));
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] = std::sin(static_cast<double>(i * i + name.size()));
  }
  return make_variable(name, constant(Tensor::of_doubles(DType::kFloat32, dims, values)));
}

Output mean_cross_entropy(Output logits, const Dims& labels) {
  return make("Mean", {make("SparseSoftmaxCrossEntropyWithLogits", {logits, int_vector(labels)}), int_scalar(0)});
}

class MinimizeTest : public testing::Test {
 protected:
  // Exclusive or, which takes a hidden layer.
  void build_network() {
    variables_ = {scattered_weights("hidden", {2, 8}), scattered_weights("bias", {8}),
                  scattered_weights("top", {8, 2})};
    const Output x = make("Placeholder", {}, {{"dtype", DType::kFloat32}, {"shape", Shape{kUnknown, 2}}});
    const Output hidden = make("Tanh", {make("BiasAdd", {make("MatMul", {x, variables_[0].ref}), variables_[1].ref})});
    loss_ = mean_cross_entropy(make("MatMul", {hidden, variables_[2].ref}), {0, 1, 1, 0});
    feeds_ = {{x, Tensor::of_doubles(DType::kFloat32, {4, 2}, {-1, -1, -1, 1, 1, -1, 1, 1})}};
  }

  double loss() { return session_.run(feeds_, {loss_})[0].double_at(0); }

  void run_steps(const Training& training, int count) {
    for (int step = 0; step < count; ++step) {
      session_.run(feeds_, {}, {training.step});
    }
  }

  Training start(const Recipe& recipe, bool use_locking = false) {
    const Training training = minimize(loss_, variables_, recipe.algorithm, recipe.hyperparameters, use_locking);
    session_.run({}, {}, {training.initializer});
    return training;
  }

  std::shared_ptr<Graph> graph_ = std::make_shared<Graph>();
  Building building_{*graph_, {}};
  Session session_{graph_};
  std::vector<Variable> variables_;
  Output loss_;
  Feeds feeds_;
};

class EveryOptimizerTest : public MinimizeTest, public testing::WithParamInterface<Recipe> {};

TEST_P(EveryOptimizerTest, TrainsANetwork) {
  build_network();
  const Training training = start(GetParam());
  EXPECT_GT(loss(), 0.3);
  run_steps(training, 300);
  EXPECT_LT(loss(), 0.02);
}

TEST_P(EveryOptimizerTest, TrainsOnlyTheRowsThatAreLookedUp) {
  variables_ = {scattered_weights("table", {4, 3})};
  const Output table = variables_[0].ref;
  loss_ = mean_cross_entropy(make("GatherV2", {table, int_vector({3, 1, 3, 2}), int_scalar(0)}), {0, 2, 0, 1});
  const Training training = start(GetParam());
  const Tensor before = session_.run({}, {table})[0];
  EXPECT_GT(loss(), 0.3);
  run_steps(training, 600);
  EXPECT_LT(loss(), 0.02);
  const Tensor after = session_.run({}, {table})[0];
  for (int column = 0; column < 3; ++column) {
    EXPECT_EQ(after.double_at(column), before.double_at(column));
  }
}

INSTANTIATE_TEST_SUITE_P(Train, EveryOptimizerTest, testing::ValuesIn(recipes()), testing::PrintToStringParamName());

TEST_F(MinimizeTest, FourThreadsTrainAndReadThroughOneSession) {
  build_network();
  const Training training = start(recipes().front());
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([&] {
      for (int round = 0; round < 200; ++round) {
        run_steps(training, 1);
        EXPECT_TRUE(std::isfinite(loss()));
      }
    });
  }
  threads.clear();
  EXPECT_LT(loss(), 0.02);
}

TEST_F(MinimizeTest, LockingLosesNoUpdate) {
  constexpr int kThreads = 4;
  constexpr int kSteps = 500;
  variables_ = {make_variable("counts", constant(Tensor::zeros(DType::kFloat32, {4096})))};
  loss_ = -sum(variables_[0].ref, Dims{0});
  const Training training = start({"", gradient_descent(), {{"lr", 1}}}, /*use_locking=*/true);
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int i = 0; i < kThreads; ++i) {
    threads.emplace_back([&] { run_steps(training, kSteps); });
  }
  threads.clear();
  EXPECT_EQ(loss(), -4096.0 * kThreads * kSteps);
}

TEST_F(MinimizeTest, NamesItsVariablesAsTensorFlowDoes) {
  build_network();
  start(recipes()[3]);
  for (const char* name : {"beta1_power", "beta2_power", "hidden/Adam", "hidden/Adam_1", "top/Adam_1"}) {
    EXPECT_NE(graph_->find_node(name), nullptr) << name;
  }
}

TEST_F(MinimizeTest, NamesAMissingHyperparameter) {
  build_network();
  try {
    minimize(loss_, variables_, momentum(false), {{"lr", 0.1}});
    FAIL() << "Nothing was raised.";
  } catch (const Error& error) {
    EXPECT_EQ(error.message, "Momentum needs a value for 'momentum'.");
  }
}

TEST_F(MinimizeTest, RefusesALossThatNoVariableAffects) {
  build_network();
  EXPECT_THROW(minimize(scalar(DType::kFloat32, 1), variables_, gradient_descent(), {{"lr", 0.1}}), Error);
}

}  // namespace
}  // namespace graphmill::train
