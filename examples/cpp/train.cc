// Trains a classifier to tell the three arms of a spiral apart, and freezes it for serve.cc.
//
//   train FOLDER     goes on from the checkpoint in FOLDER, if there is one
#include <graphmill/graphmill.h>

#include <cmath>
#include <filesystem>
#include <iostream>
#include <numbers>
#include <random>

namespace gm = graphmill::v1;

namespace {

constexpr int kArms = 3;
constexpr int kHidden = 32;

struct Batch {
  gm::Tensor points;
  gm::Tensor arms;
};

Batch draw_batch(int size, std::mt19937& random) {
  std::uniform_real_distribution<float> any_radius(0.1F, 1);
  std::normal_distribution<float> noise(0, 0.15F);
  std::vector<float> points;
  std::vector<int64_t> arms;
  for (int i = 0; i < size; ++i) {
    const int arm = i % kArms;
    const float radius = any_radius(random);
    const float angle = 2 * std::numbers::pi_v<float> * arm / kArms + 4 * radius + noise(random);
    points.insert(points.end(), {radius * std::cos(angle), radius * std::sin(angle)});
    arms.push_back(arm);
  }
  return {gm::Tensor::of({size, 2}, points), gm::Tensor::of({size}, arms)};
}

gm::Value dense(const std::string& name, const gm::Value& x, int inputs, int units, int seed) {
  const gm::Graph graph = x.graph();
  const gm::Value initial = graph.random_normal({inputs, units}, 1 / std::sqrt(inputs), seed);
  const gm::Value kernel = graph.variable(name + "/kernel", initial);
  const gm::Value bias = graph.variable(name + "/bias", gm::Tensor::zeros(gm::DType::kFloat32, {units}));
  return matmul(x, kernel) + bias;
}

void train(const std::filesystem::path& folder) {
  const gm::Graph graph;
  const gm::Value points = graph.placeholder("points", gm::DType::kFloat32, {gm::kUnknown, 2});
  const gm::Value arms = graph.placeholder("arms", gm::DType::kInt64, {gm::kUnknown});
  const gm::Value hidden = relu(dense("hidden", points, 2, kHidden, /*seed=*/1));
  const gm::Value logits = dense("top", hidden, kHidden, kArms, /*seed=*/2);
  const gm::Value probabilities = named("probabilities", softmax(logits));
  const gm::Value loss = mean(softmax_cross_entropy(logits, arms));
  const gm::Value accuracy = mean(cast(equal(argmax(logits, 1), arms), gm::DType::kFloat32));
  const gm::Operation step = gm::Optimizer::adam(0.01).minimize(loss);

  const gm::Session session(graph);
  if (exists(folder / "checkpoint")) {
    session.restore(folder);
  } else {
    session.initialize();
  }

  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): each run should give the same figures.
  const Batch test = draw_batch(900, random);
  const auto report = [&](const char* when) {
    const auto results = session.run({loss, accuracy}, {{points, test.points}, {arms, test.arms}});
    std::cout << when << ": loss " << results[0].item() << ", accuracy " << results[1].item() << "\n";
  };

  report("before");
  for (int i = 0; i < 1000; ++i) {
    const Batch batch = draw_batch(96, random);
    session.run(step, {{points, batch.points}, {arms, batch.arms}});
  }
  report("after");

  create_directories(folder);
  session.save(folder / "model");
  session.freeze(folder / "frozen.pb", {probabilities});
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: train FOLDER\n";
    return 2;
  }
  try {
    train(argv[1]);
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 1;
  }
}
