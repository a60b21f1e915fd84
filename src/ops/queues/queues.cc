// The ops that make queues, and those that close and measure them.
#include "graph/handles.h"
#include "ops/queues/queue_rules.h"
#include "ops/random/streams.h"

namespace graphmill::ops {
namespace {

using data::QueueKind;
using data::QueueSpec;

void check_shapes(const QueueSpec& spec) {
  bool pads = spec.kind == QueueKind::kPaddingFifo;
  if ((pads || !spec.shapes.empty()) && spec.shapes.size() != spec.dtypes.size()) {
    invalid("it has ", spec.dtypes.size(), " dtypes but ", spec.shapes.size(), " shapes; each component needs one.");
  }
  for (const Shape& shape : spec.shapes) {
    if (pads ? !shape.has_rank() : !shape.is_full()) {
      invalid(pads ? "every shape needs a rank" : "every shape must be fully defined", ", but one is ", shape, ".");
    }
  }
}

QueueSpec spec_of(const Node& node, QueueKind kind) {
  QueueSpec spec{.kind = kind, .capacity = std::max<int64_t>(node.attrs["capacity"].as_int(), -1)};
  spec.dtypes = node.attrs["component_types"].as_dtypes();
  for (const AttrValue& shape : node.attrs["shapes"].items()) {
    spec.shapes.push_back(shape.as_shape());
  }
  check_shapes(spec);
  if (kind == QueueKind::kPriority) {
    if (spec.shapes.size() == spec.dtypes.size()) {
      spec.shapes.insert(spec.shapes.begin(), Shape());
    }
    spec.dtypes.insert(spec.dtypes.begin(), DType::kInt64);
  }
  if (kind == QueueKind::kRandomShuffle) {
    spec.min_after_dequeue = node.attrs["min_after_dequeue"].as_int();
    if (spec.min_after_dequeue < 0 || (spec.capacity >= 0 && spec.min_after_dequeue >= spec.capacity)) {
      invalid("min_after_dequeue is ", spec.min_after_dequeue, ", but it must be at least 0 and below the capacity, ",
              spec.capacity, ".");
    }
  }
  return spec;
}

void add_queue(OpRegistry& ops, const HandleVersion& version, QueueKind kind, std::string_view attrs) {
  ops.add({
      .name = text(kind, version.suffix),
      .schema = text("(; ", attrs, ", ", kSharingAttrs, ") -> (handle: ", version.dtype, ")"),
      .is_stateful = true,
      .shape = handle_shape,
      .gradient = no_gradient,
      .kernel = [kind](KernelContext& c) -> Tensors {
        return {handle_to(declared_queue(c, spec_of(c.node(), kind)), c.output_dtype(0))};
      },
  });
}

void add_version(OpRegistry& ops, const HandleVersion& version) {
  std::string attrs = "component_types: list(type) >= 1, shapes: list(shape) = [], capacity: int = -1";
  add_queue(ops, version, QueueKind::kFifo, attrs);
  add_queue(ops, version, QueueKind::kPaddingFifo, attrs);
  add_queue(ops, version, QueueKind::kRandomShuffle, text(attrs, ", min_after_dequeue: int = 0, ", kSeedAttrs));
  add_queue(ops, version, QueueKind::kPriority,
            "component_types: list(type) = [], shapes: list(shape), capacity: int = -1");
  ops.add({
      .name = text("QueueClose", version.suffix),
      .schema = text("(handle: ", version.dtype, "; cancel_pending_enqueues: bool = false) -> ()"),
      .is_stateful = true,
      .kernel = [](KernelContext& c) -> Tensors {
        queue_at(c, 0)->close(c.attr("cancel_pending_enqueues").as_bool());
        return {};
      },
  });
  ops.add({
      .name = text("QueueSize", version.suffix),
      .schema = text("(handle: ", version.dtype, ") -> (size: int32)"),
      .is_stateful = true,
      .shape = scalar_outputs,
      .gradient = no_gradient,
      .kernel = [](KernelContext& c) -> Tensors {
        return {Tensor::of_ints(DType::kInt32, {}, {queue_at(c, 0)->size()})};
      },
  });
  ops.add({
      .name = text("QueueIsClosed", version.suffix),
      .schema = text("(handle: ", version.dtype, ") -> (is_closed: bool)"),
      .is_stateful = true,
      .shape = scalar_outputs,
      .gradient = no_gradient,
      .kernel = [](KernelContext& c) -> Tensors {
        return {Tensor::scalar(DType::kBool, queue_at(c, 0)->is_closed() ? 1 : 0)};
      },
  });
}

void add_ops(OpRegistry& ops) {
  for (const HandleVersion& version : kHandleVersions) {
    add_version(ops, version);
  }
  ops.add({
      .name = "FakeQueue",
      .schema = "(resource: resource) -> (handle: string)",
      .is_stateful = true,
      .shape = handle_shape,
      .kernel = [](KernelContext& c) -> Tensors { return {handle_to(queue_at(c, 0), DType::kString)}; },
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
