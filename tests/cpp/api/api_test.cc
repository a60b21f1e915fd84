// The public API, through its own headers alone.
#include <graphmill/graphmill.h>
#include <gtest/gtest.h>

#include <cmath>
#include <filesystem>

namespace {

namespace gm = graphmill::v1;
using gm::DType;
using gm::ErrorCode;
using Doubles = std::vector<double>;

void expect_error(ErrorCode code, const std::string& words, const std::function<void()>& work) {
  try {
    work();
    ADD_FAILURE() << "Nothing was thrown for: " << words;
  } catch (const gm::Error& error) {
    EXPECT_EQ(error.code(), code) << error.what();
    EXPECT_NE(std::string(error.what()).find(words), std::string::npos) << error.what();
  }
}

class ApiTest : public testing::Test {
 protected:
  void expect_near(const gm::Value& value, const Doubles& wanted) {
    const gm::Tensor found = session_.evaluate(cast(value, DType::kFloat64));
    ASSERT_EQ(found.size(), wanted.size()) << value.name();
    for (size_t i = 0; i < wanted.size(); ++i) {
      EXPECT_NEAR(found.elements<double>()[i], wanted[i], 1e-7) << value.name();
    }
  }

  gm::Value vector(const Doubles& values) { return graph_.constant(gm::Tensor::of({std::ssize(values)}, values)); }

  gm::Graph graph_;
  gm::Session session_{graph_};
};

TEST_F(ApiTest, OperatorsFollowTheirFormulas) {
  const gm::Value x = vector({1, 4});
  expect_near((2 * x - 1) / x + -x, {0, -2.25});
  expect_near(maximum(x, 2) * minimum(x, 3), {2, 12});
  expect_near(equal(x, 4), {0, 1});
  expect_near(less(x, 4), {1, 0});
  expect_near(square(x) + sqrt(x) + relu(x - 2), {2, 20});
  expect_near(exp(x) + log(x), {std::exp(1), std::exp(4) + std::log(4)});
  expect_near(tanh(x), {std::tanh(1), std::tanh(4)});
  expect_near(sigmoid(x), {1 / (1 + std::exp(-1)), 1 / (1 + std::exp(-4))});
  expect_near(softmax(x), {1 / (1 + std::exp(3)), 1 / (1 + std::exp(-3))});

  const gm::Value matrix = reshape(vector({1, 2, 4, 3}), {gm::kUnknown, 2});
  EXPECT_EQ(matrix.shape(), (gm::Shape{2, 2}));
  expect_near(matmul(matrix, matrix), {9, 8, 16, 17});
  expect_near(sum(matrix), {10});
  expect_near(mean(matrix, {-1}), {1.5, 3.5});
  expect_near(argmax(matrix, 1), {1, 0});
  expect_near(softmax_cross_entropy(matrix, argmax(matrix, 1)), Doubles(2, std::log1p(std::exp(-1))));
}

TEST_F(ApiTest, AddsAnyOpByName) {
  const gm::Operation top = graph_.add("TopKV2", {vector({3, 9, 5}), graph_.constant(gm::Tensor::of<int>({}, {2}))},
                                       {{"sorted", true}}, "top");
  EXPECT_EQ(top.output_count(), 2);
  expect_near(graph_.value("top:1"), {1, 2});
  expect_near(graph_.add("LeakyRelu", {vector({-1, 1})}, {{"alpha", 1}}).output(), {-1, 1});
  const gm::Attribute boundaries = gm::Attribute::list({0, 2.5});
  expect_near(graph_.add("Bucketize", {vector({-1, 2, 3})}, {{"boundaries", boundaries}}).output(), {0, 1, 2});

  const gm::Value words = graph_.placeholder("words", DType::kString, {gm::kUnknown});
  const gm::Value joined = graph_.add("StringJoin", {words, words}, {{"separator", "-"}}).output();
  EXPECT_EQ(session_.evaluate(joined, {{words, gm::Tensor::of_strings({2}, {"a", ""})}}).strings(),
            (std::vector<std::string>{"a-a", "-"}));
}

TEST_F(ApiTest, DifferentiatesTwice) {
  const gm::Value x = vector({1, 2});
  const std::vector<gm::Value> first = gradients(x * x * x, {x, vector({7})});
  expect_near(first[0], {3, 12});
  expect_near(first[1], {0});
  expect_near(gradients(first[0], {x})[0], {6, 12});
}

TEST_F(ApiTest, EachOptimizerTakesItsOwnFirstTwoSteps) {
  // The gradient is 2 in both steps.
  const double adadelta_first = std::sqrt(0.25 / 2.25) * 2;
  const double rms_first = 0.2 / std::sqrt(2.5 + 0.25);
  const std::vector<std::pair<gm::Optimizer, double>> distances = {
      {gm::Optimizer::gradient_descent(0.1), 0.4},
      {gm::Optimizer::momentum(0.1, 0.5), 0.2 + 0.3},
      {gm::Optimizer::momentum(0.1, 0.5, /*use_nesterov=*/true), 0.3 + 0.35},
      {gm::Optimizer::adam(0.1, 0.5, 0.75, 1), 0.1 / 2 + 0.1 * std::sqrt(7) / 2 / (std::sqrt(1.75) + 1)},
      {gm::Optimizer::adagrad(0.1, 5), 0.2 / 3 + 0.2 / std::sqrt(13)},
      {gm::Optimizer::adadelta(1, 0.5, 0.25),
       adadelta_first + 2 * std::sqrt((adadelta_first * adadelta_first / 2 + 0.25) / 3.25)},
      {gm::Optimizer::rms_prop(0.1, 0.5, 0.75, 0.25), 1.75 * rms_first + 0.2 / std::sqrt(3.25 + 0.25)},
  };
  for (const auto& [optimizer, distance] : distances) {
    const gm::Value trained = graph_.variable("trained", vector({1}));
    const gm::Value fixed = graph_.variable("fixed", trained + 1);
    const gm::Operation step = optimizer.minimize(trained * fixed, {trained});
    session_.initialize();
    session_.run(step);
    session_.run(step);
    expect_near(trained, {1 - distance});
    expect_near(fixed, {2});
  }
}

TEST_F(ApiTest, SavesRestoresAndFreezes) {
  const std::filesystem::path folder = testing::TempDir() + "graphmill_api_test";
  remove_all(folder);
  create_directory(folder);
  const gm::Value weights = graph_.variable("weights", vector({1, 2}));
  const gm::Value doubled = named("doubled", 2 * weights);
  session_.initialize();
  expect_error(ErrorCode::kNotFound, "lists no checkpoint", [&] { session_.restore(folder); });
  try {
    session_.save(folder / "two" / "deep" / "early");
    ADD_FAILURE() << "It saved into a missing folder.";
  } catch (const gm::Error& error) {
    EXPECT_TRUE(std::string(error.what()).ends_with("doesn't exist, can't save.")) << error.what();
  }
  session_.save(folder / "early");

  const gm::Operation step = gm::Optimizer::momentum(1, 1).minimize(sum(weights));
  session_.initialize();
  session_.run(step);
  session_.save(folder / "late");
  session_.freeze(folder / "frozen.pb", {doubled});
  expect_error(ErrorCode::kNotFound, "weights/Momentum", [&] { session_.restore(folder / "early"); });

  session_ = gm::Session(graph_);
  session_.restore(folder);
  session_.run(step);
  expect_near(weights, {-2, -1});

  session_ = gm::Session(gm::Graph::load(folder / "frozen.pb"));
  expect_near(session_.graph().value("doubled"), {0, 2});
  remove_all(folder);
}

TEST_F(ApiTest, ExplainsMistakes) {
  constexpr ErrorCode kInvalid = ErrorCode::kInvalidArgument;
  const gm::Value x = graph_.placeholder("x", DType::kInt32, {2});
  const gm::Value foreign = gm::Graph().placeholder("foreign", DType::kInt32, {2});
  expect_error(kInvalid, "api_test.cc:" + std::to_string(__LINE__), [&] { x + vector({1, 2}); });
  expect_error(kInvalid, "0.5 does not fit int32", [&] { x * 0.5; });
  expect_error(kInvalid, "another graph", [&] { x + foreign; });
  expect_error(kInvalid, "another graph", [&] { session_.evaluate(foreign); });
  expect_error(kInvalid, "another graph", [&] { gradients(x, {foreign}); });
  expect_error(kInvalid, "is empty", [&] { relu(gm::Value()); });
  expect_error(kInvalid, "'x'", [&] { session_.evaluate(x + 1); });
  expect_error(kInvalid, "[3]", [&] { session_.evaluate(x + 1, {{x, gm::Tensor::zeros(DType::kInt32, {3})}}); });
  expect_error(kInvalid, "cannot be trained", [&] { gm::Optimizer::adam().minimize(vector({1}), {x}); });
  expect_error(kInvalid, "cannot be made of 1 elements", [] { gm::Tensor::of<float>({2}, {1}); });
  expect_error(kInvalid, "holds int32", [] { gm::Tensor::zeros(DType::kInt32, {2}).elements<float>(); });
  expect_error(kInvalid, "one real number", [] { gm::Tensor::zeros(DType::kInt32, {2}).item(); });
  expect_error(ErrorCode::kNotFound, "no op of type 'Matmul'", [&] { graph_.add("Matmul", {x, x}); });
  expect_error(ErrorCode::kNotFound, "no node named 'y'", [&] { graph_.value("y:0"); });
  expect_error(ErrorCode::kOutOfRange, "no output 1", [&] { graph_.value("x:1"); });
  expect_error(ErrorCode::kNotFound, "defines no ops", [] { gm::load_op_library("libm.so.6"); });
  expect_error(ErrorCode::kNotFound, "no such model", [] { gm::SavedModel("no such model"); });
  expect_error(ErrorCode::kFailedPrecondition, "unset",
               [&] { session_.evaluate(graph_.variable("unset", vector({1}))); });
}

}  // namespace
