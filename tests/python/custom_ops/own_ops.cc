// Ops that use each part of graphmill/custom_op.h.
#include <graphmill/custom_op.h>

#include <atomic>
#include <cmath>

namespace op = graphmill::op;

namespace {

template <class Number>
void raise_elements(op::KernelContext& c) {
  const Number* x = c.input(0).data<Number>();
  auto* y = c.output<Number>(0);
  const float exponent = c.attr("exponent").as_float();
  op::parallel_for(c.input(0).size(), 100, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      if (x[i] < 0) {
        op::invalid("x[", i, "] is negative.");
      }
      y[i] = std::pow(x[i], exponent);
    }
  });
}

op::Values power_gradient(op::GradientContext& c) {
  const double exponent = c.attr("exponent").as_float();
  return {c.grad(0) * exponent * c.add("VectorPower", {c.input(0)}, {{"exponent", exponent - 1}})[0]};
}

const op::Op kPower = op::Op("VectorPower", "(x: T; exponent: float = 2) -> (y: T) where T: float32 | float64")
                          .shape([](op::ShapeContext& c) { c.output(0) = c.require_rank(0, 1); })
                          .kernel([](op::KernelContext& c) {
                            c.input(0).holds<float>() ? raise_elements<float>(c) : raise_elements<double>(c);
                          })
                          .gradient(power_gradient);

void repeat_words(op::KernelContext& c) {
  std::vector<std::string> words;
  for (const op::Attribute& position : c.attr("positions").items()) {
    words.push_back(c.input(0).string_at(position.as_int()) + c.attr("suffix").as_string());
  }
  c.output_strings(0, {static_cast<int64_t>(words.size())}, words);
}

const op::Op kPick =
    op::Op("PickWords", "(words: string; positions: list(int), suffix: string = '') -> (picked: string)")
        .kernel(repeat_words);

op::Kernel make_counter(op::Context& node) {
  const auto next = std::make_shared<std::atomic<int64_t>>(node.attr("start").as_int());
  return [next](op::KernelContext& c) { *c.output<int64_t>(0, {}) = (*next)++; };
}

const op::Op kCounter =
    op::Op("CountRuns", "(; start: int) -> (count: int64)").stateful().kernel_for_node(make_counter);

void make_mistake(op::KernelContext& c) {
  const std::string mistake = c.attr("mistake").as_string();
  if (mistake == "dtype") {
    c.input(0).data<double>();
  } else if (mistake == "input") {
    c.input(1);
  } else if (mistake == "attribute") {
    c.attr("mistake").as_int();
  } else if (mistake == "shape") {
    c.output<float>(0);
  } else if (mistake == "memory") {
    c.output<float>(0, {int64_t{1} << 50});
  } else if (mistake == "exception") {
    throw std::logic_error("its own words");
  }
}

const op::Op kFaulty = op::Op("Faulty", "(x: float32; mistake: string) -> (y: float32)")
                           .kernel(make_mistake)
                           .gradient([](op::GradientContext& c) {
                             return c.add("Mul", {c.grad(0), op::Value()});
                           });

}  // namespace
