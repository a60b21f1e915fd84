// TensorFlow's control-flow nodes. The compiler raises them to regions, so none of them has a kernel.
#include "ops/rules.h"

namespace graphmill::ops {
namespace {

void switch_shape(ShapeContext& c) {
  c.require_rank(1, 0);
  c.forward(0, 0);
  c.forward(0, 1);
}

void merge_shape(ShapeContext& c) {
  c.output(0) = c.input(0);
  for (int i = 1; i < c.input_count(); ++i) {
    c.output(0) = common_shape(c.output(0), c.input(i));
  }
  c.output(1) = Shape();
}

// The first few elements.
std::string summary(const Tensor& tensor, int64_t limit) {
  int64_t shown = limit < 0 ? tensor.size() : std::min(limit, tensor.size());
  std::string out = "[";
  for (int64_t i = 0; i < shown; ++i) {
    out += text(i == 0 ? "" : " ", tensor.format_element(i));
  }
  return out + (shown < tensor.size() ? "...]" : "]");
}

Tensors assert_kernel(KernelContext& c) {
  if (c.input(0).elements<bool>()[0]) {
    return {};
  }
  std::string message = "assertion failed:";
  for (int i = 1; i < c.input_count(); ++i) {
    message += " " + summary(c.input(i), c.attr("summarize").as_int());
  }
  invalid(message);
}

void add_ops(OpRegistry& ops) {
  for (const std::string ref : {"", "ref "}) {
    std::string prefix = ref.empty() ? "" : "Ref";
    ops.add({
        .name = prefix + "Switch",
        .schema =
            text("(data: ", ref, "T, pred: bool) -> (output_false: ", ref, "T, output_true: ", ref, "T) where T: any"),
        .role = OpRole::kSwitch,
        .shape = switch_shape,
    });
  }
  ops.add({
      .name = "Merge",
      .schema = "(inputs: N * T) -> (output: T, value_index: int32) where T: any",
      .role = OpRole::kMerge,
      .shape = merge_shape,
  });
  ops.add({
      .name = "Assert",
      .schema = "(condition: bool, data: T; summarize: int = 3) -> () where T: list any >= 1",
      .is_stateful = true,
      .shape =
          [](ShapeContext& c) {
            if (c.constant(0)) {  // TensorFlow looks at the condition's shape only once it has the value.
              c.int_scalar(0);
            }
          },
      .gradient = no_gradient,
      .kernel = assert_kernel,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
