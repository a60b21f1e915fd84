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

// One block under a fixed key scrambles the seed, so that similar seeds give unrelated streams.
std::shared_ptr<PhiloxStream> stateless_stream(const Tensor& seed) {
  constexpr uint64_t kScramblingKey = 0x02461e293ec8f720;
  PhiloxBlock mixed = PhiloxStream(kScramblingKey, seed.int_at(1)).block_at(seed.int_at(0));
  return std::make_shared<PhiloxStream>(uint64_t{mixed[1]} << 32 | mixed[0], uint64_t{mixed[3]} << 32 | mixed[2]);
}

void require_seed(const ShapeContext& c, int input) {
  if (!c.input(input).is_compatible_with({2})) {
    invalid("seed must be two integers, of shape [2], but has shape ", c.input(input), ".");
  }
}

void stateless_shape(ShapeContext& c) {
  require_seed(c, 1);
  requested_shape(c);
}

std::shared_ptr<PhiloxStream> stream_of(const KernelContext& c) {
  return c.node().def->is_stateful ? stream_of(c.node(), c.session()) : stateless_stream(c.input(c.input_count() - 1));
}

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
