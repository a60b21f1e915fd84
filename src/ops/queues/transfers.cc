// Enqueueing and dequeueing, by the element and by the batch.
#include <algorithm>

#include "base/limits.h"
#include "data/dataset/stacking.h"
#include "data/queue_advice.h"
#include "ops/array/array_rules.h"
#include "ops/queues/queue_rules.h"

namespace graphmill::ops {
namespace {

using data::Queue;
using data::Tuple;

// The queue behind input 0, which must hold the dtypes that the attribute lists.
std::shared_ptr<Queue> matching_queue(const KernelContext& c, std::string_view dtypes_attr) {
  std::shared_ptr<Queue> queue = queue_at(c, 0);
  if (c.attr(dtypes_attr).as_dtypes() != queue->spec.dtypes) {
    invalid("its components are ", c.attr(dtypes_attr), ", but '", queue->origin.name, "' is ", queue->spec, ".");
  }
  if (c.attr("timeout_ms").as_int() != -1) {
    invalid("timeout_ms must be -1. Set timeout_in_ms in the RunOptions instead.");
  }
  return queue;
}

void check_component(const Queue& queue, size_t index, const Dims& dims) {
  bool is_priority = queue.spec.kind == data::QueueKind::kPriority && index == 0;
  if (queue.spec.shapes.empty() && !is_priority) {
    return;
  }
  Shape expected = is_priority ? Shape() : queue.spec.shapes[index];
  if (!expected.admits(dims)) {
    invalid("Shape mismatch in tuple component ", index, ". Expected ", expected, ", got ", dims, ".");
  }
}

Tensors enqueue_one(KernelContext& c) {
  std::shared_ptr<Queue> queue = matching_queue(c, "Tcomponents");
  for (int i = 1; i < c.input_count(); ++i) {
    check_component(*queue, i - 1, c.input(i).dims());
  }
  enqueue(c, *queue, {tuple_of_inputs(c, 1)});
  return {};
}

Tensors enqueue_rows(KernelContext& c) {
  std::shared_ptr<Queue> queue = matching_queue(c, "Tcomponents");
  for (int i = 1; i < c.input_count(); ++i) {
    if (c.input(i).rank() == 0 || c.input(i).dims()[0] != c.input(1).dims()[0]) {
      invalid("all components need a first dimension of one size, but component ", i - 1, " has shape ",
              c.input(i).dims(), ".");
    }
    check_component(*queue, i - 1, dims_from(c.input(i).dims(), 1));
  }
  require_memory(c.input(1).dims()[0] * kTensorOverhead);  // Rows of no elements come free.
  std::vector<Tuple> tuples(c.input(1).dims()[0]);
  for (int i = 1; i < c.input_count(); ++i) {
    const Tensor& batch = c.input(i);
    Dims dims = dims_from(batch.dims(), 1);
    int64_t offset = 0;
    for (Tuple& tuple : tuples) {
      const Tensor& row = tuple.emplace_back(batch.dtype(), dims);
      row.copy_from(0, batch, offset, row.size());
      offset += row.size();
    }
  }
  enqueue(c, *queue, std::move(tuples));
  return {};
}

Tensors empty_batch(const data::QueueSpec& spec) {
  Tensors batch;
  for (size_t index = 0; index < spec.dtypes.size(); ++index) {
    Dims dims = with_new_axis(spec.shapes[index].dims(), 0, 0);
    std::ranges::replace(dims, kUnknown, 0);
    batch.emplace_back(spec.dtypes[index], dims);
  }
  return batch;
}

std::vector<data::Padding> zero_paddings(const data::QueueSpec& spec) {
  std::vector<data::Padding> paddings;
  paddings.reserve(spec.dtypes.size());
  for (size_t index = 0; index < spec.dtypes.size(); ++index) {
    paddings.push_back({spec.shapes[index].dims(), Tensor::zeros(spec.dtypes[index], {})});
  }
  return paddings;
}

Tensors dequeue_batch(KernelContext& c, bool allows_fewer) {
  std::shared_ptr<Queue> queue = matching_queue(c, "component_types");
  if (queue->spec.shapes.empty()) {
    invalid(queue->title(), " was made without `shapes`, which dequeue_many and dequeue_up_to need.");
  }
  std::vector<Tuple> tuples = dequeue_or_explain(*queue, c.input(1).int_at(0), allows_fewer, c.interruption_check());
  if (tuples.empty()) {
    return empty_batch(queue->spec);
  }
  bool pads = queue->spec.kind == data::QueueKind::kPaddingFifo;
  return pads ? data::stack_padded(tuples, zero_paddings(queue->spec)) : data::stack(tuples);
}

// The shapes of the queue's elements where its own node gives the handle, and otherwise none.
std::span<const AttrValue> declared_shapes(const ShapeContext& c) {
  const Node& source = *c.node().inputs[0].node;
  const AttrValue* shapes = source.def == nullptr ? nullptr : source.attrs.find("shapes");
  bool fits = shapes != nullptr && shapes->is_list() && static_cast<int>(shapes->items().size()) == c.output_count();
  return fits ? std::span(shapes->items()) : std::span<const AttrValue>();
}

void element_shapes(ShapeContext& c) {
  int output = 0;
  for (const AttrValue& shape : declared_shapes(c)) {
    c.output(output++) = shape.as_shape();
  }
}

void batch_shapes(ShapeContext& c, bool allows_fewer) {
  c.require_rank(1, 0);
  std::optional<int64_t> count = c.int_scalar(1);
  if (count && *count < 0) {
    invalid("it asks for ", *count, " elements, which is negative.");
  }
  int output = 0;
  for (const AttrValue& shape : declared_shapes(c)) {
    c.output(output++) = joined_shapes({allows_fewer ? kUnknown : count.value_or(kUnknown)}, shape.as_shape());
  }
}

void add_version(OpRegistry& ops, const HandleVersion& version) {
  std::string gives = text("(handle: ", version.dtype,
                           ", components: Tcomponents; timeout_ms: int = -1) -> () where Tcomponents: list any");
  std::string taken = "; timeout_ms: int = -1) -> (components: component_types) where component_types: list any";
  auto add = [&](std::string_view name, std::string schema, ShapeRule shape, HostKernel kernel) {
    ops.add({
        .name = text(name, version.suffix),
        .schema = std::move(schema),
        .is_stateful = true,
        .may_block = true,
        .shape = std::move(shape),
        .gradient = no_gradient,
        .kernel = std::move(kernel),
    });
  };
  add("QueueEnqueue", gives, nullptr, enqueue_one);
  add("QueueEnqueueMany", gives, nullptr, enqueue_rows);
  add("QueueDequeue", text("(handle: ", version.dtype, taken), element_shapes, [](KernelContext& c) -> Tensors {
    return std::move(dequeue_or_explain(*matching_queue(c, "component_types"), 1, false, c.interruption_check())[0]);
  });
  for (bool allows_fewer : {false, true}) {
    add(
        allows_fewer ? "QueueDequeueUpTo" : "QueueDequeueMany", text("(handle: ", version.dtype, ", n: int32", taken),
        [allows_fewer](ShapeContext& c) { batch_shapes(c, allows_fewer); },
        [allows_fewer](KernelContext& c) { return dequeue_batch(c, allows_fewer); });
  }
}

void add_ops(OpRegistry& ops) {
  for (const HandleVersion& version : kHandleVersions) {
    add_version(ops, version);
  }
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
