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
  for (const char* name : {"Merge", "RefMerge"}) {  // Both give a value.
    ops.add({
        .name = name,
        .schema = "(inputs: N * T) -> (output: T, value_index: int32) where T: any",
        .role = OpRole::kMerge,
        .shape = merge_shape,
    });
  }
  // Like NoOp, but it also runs if what it waits for lies in a branch that is not taken.
  ops.add({.name = "ControlTrigger", .schema = "() -> ()"});
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
