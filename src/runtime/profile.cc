#include "runtime/profile.h"

#include "graph/forward_op.h"
#include "graph/graph.h"

namespace graphmill {
namespace {

// A program may build graph after graph, and their labels must not pile up.
constexpr size_t kMostKnownOps = 50'000;

OpLabel label_of(const Node& node) {
  const Node* forward = forward_op_of(node);
  const Node& maker = forward != nullptr ? *forward : node;
  OpLabel label{
      .name = node.name, .type = node.type, .site = {.op_type = maker.type, .is_gradient = forward != nullptr}};
  for (Output input : node.inputs) {
    label.inputs.push_back(input.index == 0 ? input.node->name : input.name());
  }
  if (std::vector<SourceFrame> frames = maker.trace ? maker.trace->frames() : std::vector<SourceFrame>();
      !frames.empty()) {
    label.site.file = std::move(frames[0].file);
    label.site.line = frames[0].line;
    label.site.code = std::move(frames[0].code);
  }
  return label;
}

}  // namespace

std::shared_ptr<const OpLabel> OpLabels::of(const Graph& graph, int node) {
  std::unique_lock lock(mutex_);
  std::shared_ptr<const OpLabel>& label = labels_[&graph][node];
  if (!label) {
    lock.unlock();  // Reading a trace may wait for the front end, which may be waiting for this lock.
    auto made = std::make_shared<const OpLabel>(label_of(graph.node(node)));
    lock.lock();
    label = std::move(made);
  }
  return label;
}

Profile::Sums& Profile::sums_for(const std::shared_ptr<const OpLabel>& op) {
  if (known_ops_.size() > kMostKnownOps) {
    known_ops_.clear();
  }
  Sums*& sums = known_ops_[op];
  if (sums == nullptr) {
    sums = &sums_[op ? op->site : Site()];
  }
  return *sums;
}

void Profile::add(std::span<const TimeSpan> spans) {
  std::lock_guard lock(mutex_);
  for (const TimeSpan& span : spans) {
    Sum& sum = sums_for(span.op)[{span.activity, span.thread == 0}];
    sum.duration += span.own_duration;
    sum.count += span.is_nested ? 0 : 1;
    if (most_spans_ > 0) {
      spans_.push_back(span);
    }
    if (spans_.size() > most_spans_) {
      spans_.pop_front();
      ++dropped_spans_;
    }
  }
}

std::vector<Profile::Total> Profile::totals() const {
  std::lock_guard lock(mutex_);
  std::vector<Total> totals;
  for (const auto& [site, sums] : sums_) {
    for (const auto& [key, sum] : sums) {
      totals.push_back({site, key.first, key.second, sum.duration, sum.count});
    }
  }
  return totals;
}

std::vector<TimeSpan> Profile::spans() const {
  std::lock_guard lock(mutex_);
  return {spans_.begin(), spans_.end()};
}

int64_t Profile::dropped_spans() const {
  std::lock_guard lock(mutex_);
  return dropped_spans_;
}

}  // namespace graphmill
