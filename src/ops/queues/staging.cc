// A staging area is a queue that has no handle and never closes. Each of its ops declares it by its shared name.
#include "data/queue_advice.h"
#include "ops/queues/queue_rules.h"

namespace graphmill::ops {
namespace {

std::shared_ptr<data::Queue> area_of(const KernelContext& c) {
  auto limit = [&c](std::string_view name) { return c.attr(name).as_int() == 0 ? -1 : c.attr(name).as_int(); };
  return declared_queue(c, {.kind = data::QueueKind::kStagingArea,
                            .dtypes = c.attr("dtypes").as_dtypes(),
                            .capacity = limit("capacity"),
                            .byte_limit = limit("memory_limit")});
}

Tensors peek(KernelContext& c) {
  if (c.input(0).rank() != 0 || c.input(0).int_at(0) < 0) {
    invalid("index must be a scalar that is not negative.");
  }
  return area_of(c)->peek(c.input(0).int_at(0), c.interruption_check());
}

void add_ops(OpRegistry& ops) {
  std::string attrs = text("; capacity: int >= 0 = 0, memory_limit: int >= 0 = 0, ", kSharingAttrs);
  ops.add({
      .name = "Stage",
      .schema = text("(values: dtypes", attrs, ") -> () where dtypes: list any"),
      .is_stateful = true,
      .may_block = true,
      .kernel = [](KernelContext& c) -> Tensors {
        enqueue(c, *area_of(c), {tuple_of_inputs(c, 0)});
        return {};
      },
  });
  ops.add({
      .name = "Unstage",
      .schema = text("(", attrs, ") -> (values: dtypes) where dtypes: list any"),
      .is_stateful = true,
      .may_block = true,
      .gradient = no_gradient,
      .kernel = [](KernelContext& c) -> Tensors {
        return std::move(dequeue_or_explain(*area_of(c), 1, false, c.interruption_check())[0]);
      },
  });
  ops.add({
      .name = "StagePeek",
      .schema = text("(index: int32", attrs, ") -> (values: dtypes) where dtypes: list any"),
      .is_stateful = true,
      .may_block = true,
      .gradient = no_gradient,
      .kernel = peek,
  });
  ops.add({
      .name = "StageSize",
      .schema = text("(", attrs, ", dtypes: list(type)) -> (size: int32)"),
      .is_stateful = true,
      .shape = scalar_outputs,
      .kernel = [](KernelContext& c) -> Tensors { return {Tensor::of_ints(DType::kInt32, {}, {area_of(c)->size()})}; },
  });
  ops.add({
      .name = "StageClear",
      .schema = text("(", attrs, ", dtypes: list(type)) -> ()"),
      .is_stateful = true,
      .kernel = [](KernelContext& c) -> Tensors {
        area_of(c)->clear();
        return {};
      },
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
