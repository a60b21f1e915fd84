// The nodes that make up a loop. The compiler raises them to regions, so none of them has a kernel.
#include "ops/rules.h"

namespace graphmill::ops {
namespace {

void enter_shape(ShapeContext& c) {
  if (c.attr("is_constant").as_bool()) {
    c.forward(0, 0);
  } else {
    c.output(0) = c.input(0);  // Only its first value is known.
  }
}

void add_ops(OpRegistry& ops) {
  const std::string enter_attrs = "frame_name: string, is_constant: bool = false, parallel_iterations: int = 10";
  ops.add({
      .name = "Enter",
      .schema = text("(data: T; ", enter_attrs, ") -> (output: T) where T: any"),
      .role = OpRole::kEnter,
      .shape = enter_shape,
  });
  ops.add({
      .name = "RefEnter",
      .schema = text("(data: ref T; ", enter_attrs, ") -> (output: ref T) where T: any"),
      .role = OpRole::kEnter,
      .shape = enter_shape,
  });
  const std::string pass_on = "(data: T) -> (output: T) where T: any";
  for (const std::string prefix : {"", "Ref"}) {  // A loop's variable is a value in both forms.
    ops.add({.name = prefix + "Exit", .schema = pass_on, .role = OpRole::kExit, .shape = same_as_input});
    ops.add(
        {.name = prefix + "NextIteration", .schema = pass_on, .role = OpRole::kNextIteration, .shape = same_as_input});
  }
  ops.add({
      .name = "LoopCond",
      .schema = "(input: bool) -> (output: bool)",
      .role = OpRole::kLoopCond,
      .shape = [](ShapeContext& c) { c.output(0) = c.require_rank(0, 0); },
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
