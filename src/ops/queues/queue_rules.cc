#include "ops/queues/queue_rules.h"

#include "graph/handles.h"
#include "ops/random/streams.h"

namespace graphmill::ops {
namespace {

std::function<uint32_t()> random_words(const Node& node) {
  std::shared_ptr<PhiloxStream> stream = new_stream(node);
  return [stream, reader = WordReader(*stream, 0)]() mutable { return reader.word(); };
}

}  // namespace

void handle_shape(ShapeContext& c) { c.output(0) = c.node().outputs[0].dtype == DType::kString ? Shape{2} : Shape(); }

std::shared_ptr<data::Queue> queue_at(const KernelContext& c, int input) {
  return resource_of<data::Queue>(c, input, "a queue");
}

std::shared_ptr<data::Queue> declared_queue(const KernelContext& c, const data::QueueSpec& spec) {
  std::shared_ptr<Resource> resource = c.session().resource(c.node(), [&] {
    bool shuffles = spec.kind == data::QueueKind::kRandomShuffle;
    return std::make_shared<data::Queue>(spec, c.node(), shuffles ? random_words(c.node()) : nullptr);
  });
  auto queue = std::dynamic_pointer_cast<data::Queue>(resource);
  if (!queue || queue->spec != spec) {
    invalid("Shared queue '", resource->name, "' is ", queue ? text(queue->spec) : "another kind of resource",
            ", but this op asks for ", spec, ". Give them different shared_names.");
  }
  return queue;
}

data::Tuple tuple_of_inputs(const KernelContext& c, int first) {
  data::Tuple tuple;
  for (int i = first; i < c.input_count(); ++i) {
    tuple.push_back(c.input(i).clone());
  }
  return tuple;
}

void enqueue(const KernelContext& c, data::Queue& queue, std::vector<data::Tuple> tuples) {
  if (std::unique_ptr<PendingWait> wait = queue.enqueue(std::move(tuples))) {
    finish_or_hand_over(std::move(wait), c.interruption_check());
  }
}

}  // namespace graphmill::ops
