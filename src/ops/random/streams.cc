#include "ops/random/streams.h"

#include <random>

#include "graph/function_instance.h"

namespace graphmill::ops {

std::shared_ptr<PhiloxStream> new_stream(const Node& node) {
  auto seed = static_cast<uint64_t>(node.attrs["seed"].as_int());
  auto seed2 = static_cast<uint64_t>(node.attrs["seed2"].as_int());
  if (seed == 0 && seed2 == 0) {
    std::random_device system;
    std::uniform_int_distribution<uint64_t> any_seed;
    seed = any_seed(system);
    seed2 = any_seed(system);
  }
  return std::make_shared<PhiloxStream>(seed, seed2);
}

std::shared_ptr<PhiloxStream> stream_of(const Node& node, SessionState& session) {
  auto make = [&node] { return new_stream(node); };
  const FunctionInstance* function = FunctionInstance::around(node);
  return function == nullptr ? session.get<PhiloxStream>(node, make) : function->get<PhiloxStream>(node, make);
}

void requested_shape(ShapeContext& c) { c.output(0) = c.as_shape(0); }

Tensor rounded_to(DType dtype, const Tensor& draws) {
  if (draws.dtype() == dtype) {
    return draws;
  }
  std::vector<double> values(draws.size());
  for (int64_t i = 0; i < draws.size(); ++i) {
    values[i] = draws.double_at(i);
  }
  return Tensor::of_doubles(dtype, draws.dims(), values);
}

}  // namespace graphmill::ops
