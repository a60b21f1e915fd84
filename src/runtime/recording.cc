#include "runtime/recording.h"

#include <atomic>

#include "base/error.h"
#include "graph/op_def.h"

namespace graphmill {
namespace {

constexpr size_t kSpansPerBatch = 4096;

int number_of_thread() {
  static std::atomic<int> count = 0;
  thread_local int number = ++count;
  return number;
}

bool waits_for_input(const Node& node) { return node.def->may_block || node.type.starts_with("IteratorGetNext"); }

}  // namespace

Recording::Recording(Options options) : options_(options), outer_(std::exchange(innermost_, this)) {
  if (outer_ == nullptr) {
    thread_ = options.is_main_thread ? 0 : number_of_thread();
    return;
  }
  thread_ = outer_->thread_;
  options_.profile = options.profile != nullptr ? options.profile : outer_->options_.profile;
  options_.run_profile = options.run_profile != nullptr ? options.run_profile : outer_->options_.run_profile;
}

Recording::~Recording() {
  innermost_ = outer_;
  try {
    hand_over();
    int64_t duration = now() - start_;
    // A session's run is recorded by its front end and then by the engine, but is one run.
    bool is_part = outer_ != nullptr || options_.graph != nullptr;
    add(kNoOrigin, {.activity = Activity::kRun,
                    .is_nested = is_part,
                    .start = start_,
                    .duration = duration,
                    .own_duration = duration - counted_});
    hand_over();
    if (outer_ != nullptr) {
      outer_->counted_ += duration;
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the run is failing already, for its own reason.
  }
}

void Recording::add(int origin, TimeSpan span) {
  counted_ += span.own_duration;
  span.thread = thread_;
  spans_.push_back(std::move(span));
  origins_.push_back(origin);
}

void Recording::hand_over() {
  for (size_t i = 0; i < spans_.size(); ++i) {
    if (origins_[i] != kNoOrigin) {
      spans_[i].op = options_.labels->of(*options_.graph, origins_[i]);
    }
  }
  for (Profile* profile : {options_.profile, options_.run_profile}) {
    if (profile != nullptr) {
      profile->add(spans_);
    }
  }
  spans_.clear();
  origins_.clear();
}

void Recording::add_kernel_time(int origin, int64_t start, int64_t duration) {
  add(origin, {.activity = Activity::kKernel, .start = start, .duration = duration, .own_duration = duration});
  if (spans_.size() >= kSpansPerBatch) {
    hand_over();
  }
}

void Recording::time(Activity activity, int origin, FunctionRef<void()> work) {
  if (spans_.size() >= kSpansPerBatch) {
    hand_over();
  }
  InUse untimed(nullptr);  // Kernels that fold constants are part of compiling.
  int64_t start = now();
  int64_t counted_before = counted_;
  auto finish = [&] {
    int64_t duration = now() - start;
    add(origin, {.activity = activity,
                 .start = start,
                 .duration = duration,
                 .own_duration = duration - (counted_ - counted_before)});
  };
  try {
    work();
  } catch (const std::exception&) {
    finish();
    throw;
  }
  finish();
}

void Recording::time_compiling(FunctionRef<void()> compile) { time(Activity::kCompile, kNoOrigin, compile); }

void Recording::time_host_op(const Node& node, FunctionRef<void()> call) {
  time(waits_for_input(node) ? Activity::kWait : Activity::kHostKernel, node.id, call);
}

}  // namespace graphmill
