// Times what one thread does during a run, and hands it to profiles in batches.
#pragma once

#include "base/function_ref.h"
#include "compile/kernel_timer.h"
#include "runtime/profile.h"

namespace graphmill {

// Recordings nest. An inner one feeds the same profiles, and its time is not counted again by the outer.
class Recording final : public compile::KernelTimer {
 public:
  struct Options {
    Profile* profile = nullptr;      // Of the whole session.
    Profile* run_profile = nullptr;  // Of this run alone.
    bool is_main_thread = false;
    // For a recording of ops: their graph, and the labels of its session.
    const Graph* graph = nullptr;
    OpLabels* labels = nullptr;
  };

  explicit Recording(Options options);
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording() override;

  static Recording* innermost() { return has_been_used() ? innermost_ : nullptr; }

  void time_compiling(FunctionRef<void()> compile);
  void time_host_op(const Node& node, FunctionRef<void()> call);
  // Unlike the destructor, it passes on what the front end raises while it names the ops.
  void hand_over();

 private:
  void add_kernel_time(int origin, int64_t start, int64_t duration) override;
  void time(Activity activity, int origin, FunctionRef<void()> work);
  void add(int origin, TimeSpan span);

  static inline thread_local Recording* innermost_ = nullptr;
  Options options_;
  Recording* outer_;
  int thread_ = 0;
  int64_t start_ = now();
  int64_t counted_ = 0;  // The time so far that spans and inner recordings account for.
  std::vector<TimeSpan> spans_;
  std::vector<int> origins_;  // By span.
  InUse in_use_{this};
};

// Calls `compile`, under the thread's recording if it has one.
inline void record_compiling(FunctionRef<void()> compile) {
  Recording* recording = Recording::innermost();
  recording != nullptr ? recording->time_compiling(compile) : compile();
}

}  // namespace graphmill
