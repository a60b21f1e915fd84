// Lets a profiler time each kernel call, and tells it which nodes the time belongs to.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

namespace graphmill::compile {

// A node's part in a kernel. Weights compare only within one kernel, and are positive.
struct Share {
  int origin;
  double weight;
};

class KernelTimer {
 public:
  // While one lives, the kernels that this thread calls report to a timer, or to nobody if it is null.
  class InUse {
   public:
    explicit InUse(KernelTimer* timer) : outer_(std::exchange(current_, timer)) {
      has_been_used_.store(true, std::memory_order_relaxed);
    }
    InUse(const InUse&) = delete;
    InUse& operator=(const InUse&) = delete;
    ~InUse() { current_ = outer_; }

   private:
    KernelTimer* outer_;
  };

  virtual ~KernelTimer() = default;

  static KernelTimer* current() { return has_been_used() ? current_ : nullptr; }
  // A thread-local variable of a shared library costs a call, which a program that times nothing is spared.
  static bool has_been_used() { return has_been_used_.load(std::memory_order_relaxed); }
  static int64_t now();  // In nanoseconds, on a steady clock.

  // The call of a kernel has ended. `estimated` divides its time, unless the kernel has measured its own parts.
  void end_call(int64_t start, std::span<const Share> estimated);
  // For a kernel that calls others, while it runs.
  void set_measured(std::vector<Share> shares) { measured_ = std::move(shares); }

 protected:
  // Gets the pieces of a call one after the other.
  virtual void add_kernel_time(int origin, int64_t start, int64_t duration) = 0;

 private:
  static inline std::atomic<bool> has_been_used_ = false;
  static inline thread_local KernelTimer* current_ = nullptr;
  std::vector<Share> measured_;
};

// Adds up the time of each node.
class KernelTally final : public KernelTimer {
 public:
  // The sums over some threads, in order of origin.
  static std::vector<Share> combined(std::span<const KernelTally> tallies);

 private:
  void add_kernel_time(int origin, int64_t start, int64_t duration) override;

  std::map<int, int64_t> totals_;
};

}  // namespace graphmill::compile
