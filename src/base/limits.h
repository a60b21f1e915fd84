// What a session's work may not do, on whichever thread: pass a cap on memory, or reach outside the session.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <list>
#include <memory>
#include <mutex>

namespace graphmill {

class MemoryCap : public std::enable_shared_from_this<MemoryCap> {
 public:
  explicit MemoryCap(size_t limit) : limit_(limit) {}

  void take(size_t bytes);  // Raises ResourceExhausted, and then has taken nothing.
  void give_back(size_t bytes) { used_.fetch_sub(bytes, std::memory_order_relaxed); }

 private:
  friend class Reclaimable;

  bool try_take(size_t bytes);

  const size_t limit_;
  std::atomic<size_t> used_ = 0;
  std::recursive_mutex mutex_;  // Dropping one cache may end another.
  std::list<std::function<void()>> drops_;
};

// While it lives, a cap that is about to refuse first calls `drop`, which frees what can be made again. The cap may be
// null. Make it its owner's last member.
class Reclaimable {
 public:
  Reclaimable(std::shared_ptr<MemoryCap> cap, std::function<void()> drop);
  Reclaimable(const Reclaimable&) = delete;
  Reclaimable& operator=(const Reclaimable&) = delete;
  ~Reclaimable();

 private:
  std::shared_ptr<MemoryCap> cap_;
  std::list<std::function<void()>>::iterator entry_;
};

struct Limits {
  static Limits of_this_thread();

  MemoryCap* memory_cap = nullptr;  // Held by a shared_ptr.
  bool is_confined = false;
};

// Puts these in the place of this thread's limits. Whoever hands work to another thread hands on the limits too.
class LimitsScope {
 public:
  explicit LimitsScope(Limits limits);
  LimitsScope(const LimitsScope&) = delete;
  LimitsScope& operator=(const LimitsScope&) = delete;
  ~LimitsScope();

 private:
  Limits outer_;
};

// While one lives, its bytes count against the cap of the thread that made it, if that had one. So do a copy's.
class Charge {
 public:
  explicit Charge(size_t bytes = 0);
  Charge(const Charge& other);
  Charge(Charge&& other) noexcept;
  Charge& operator=(Charge other) noexcept;
  ~Charge() { reduce(bytes_); }

  void add(size_t bytes);  // Raises ResourceExhausted.
  void reduce(size_t bytes);

 private:
  std::shared_ptr<MemoryCap> cap_;
  size_t bytes_ = 0;
};

// About what a tensor takes besides its elements. Without it, a queue of empty ones would be free.
inline constexpr size_t kTensorOverhead = 320;

// For working memory that a few bytes of input can make huge. Raises ResourceExhausted unless the cap has room for it.
inline void require_memory(size_t bytes) {
  constexpr size_t kHarmless = size_t{64} << 10;
  if (bytes > kHarmless) {
    const Charge trial(bytes);
  }
}

}  // namespace graphmill
