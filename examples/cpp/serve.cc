// Classifies the points on its standard input, one "x y" a line, and prints each class's probability.
//
//   serve frozen.pb     a frozen graph that takes "points" and gives "probabilities", such as train.cc writes
//   serve FOLDER        a SavedModel whose default signature does the same
#include <graphmill/graphmill.h>

#include <filesystem>
#include <functional>
#include <iostream>

namespace gm = graphmill::v1;

namespace {

using Classifier = std::function<gm::Tensor(const gm::Tensor& points)>;

Classifier load_frozen_graph(const std::string& path) {
  const gm::Graph graph = gm::Graph::load(path);
  const gm::Session session(graph);
  const gm::Value input = graph.value("points");
  const gm::Value output = graph.value("probabilities");
  return [=](const gm::Tensor& points) { return session.evaluate(output, {{input, points}}); };
}

Classifier load_saved_model(const std::string& folder) {
  const gm::SavedModel model(folder);
  return [=](const gm::Tensor& points) { return model.run({{"points", points}}).at("probabilities"); };
}

void serve(const Classifier& classify) {
  float x = 0;
  float y = 0;
  while (std::cin >> std::ws && !std::cin.eof()) {
    if (!(std::cin >> x >> y)) {
      throw std::runtime_error("each line must have two numbers.");
    }
    const gm::Tensor probabilities = classify(gm::Tensor::of<float>({1, 2}, {x, y}));
    for (const float probability : probabilities.elements<float>()) {
      std::cout << probability << " ";
    }
    std::cout << "\n" << std::flush;
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: serve MODEL\n";
    return 2;
  }
  try {
    serve(std::filesystem::is_directory(argv[1]) ? load_saved_model(argv[1]) : load_frozen_graph(argv[1]));
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 1;
  }
}
