// What a light kernel sees. It works straight on the run's tensors, and no shape rule has checked them.
#pragma once

#include <span>

#include "graph/node.h"

namespace graphmill {

class LightContext {
 public:
  LightContext(const Node& node, std::span<const Tensor* const> inputs, std::span<Tensor* const> outputs)
      : node_(node), inputs_(inputs), outputs_(outputs) {}

  const Node& node() const { return node_; }
  const Tensor& input(int i) const { return *inputs_[i]; }
  bool is_needed(int i) const { return outputs_[i] != nullptr; }

  void set_output(int i, Tensor value) const { *outputs_[i] = std::move(value); }
  // A tensor to fill for a needed output. It is the last iteration's, if that fits and nobody else holds it.
  const Tensor& output(int i, const Dims& dims, Device* device = nullptr) const {
    Tensor& tensor = *outputs_[i];
    if (!tensor || !tensor.is_exclusive() || tensor.dims() != dims || tensor.device() != device) {
      tensor = Tensor(node_.outputs[i].dtype, dims, device);
    }
    return tensor;
  }

 private:
  const Node& node_;
  std::span<const Tensor* const> inputs_;
  std::span<Tensor* const> outputs_;
};

}  // namespace graphmill
