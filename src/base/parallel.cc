#include "base/parallel.h"

#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <mutex>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace graphmill {
namespace {

#if defined(__x86_64__)
constexpr uint64_t kFlushDenormals = 0x8040;  // MXCSR: flush to zero, and denormals are zero.
uint64_t float_mode() { return _mm_getcsr(); }
void set_float_mode(uint64_t mode) { _mm_setcsr(static_cast<unsigned>(mode)); }
#elif defined(__aarch64__)
constexpr uint64_t kFlushDenormals = uint64_t{1} << 24;  // FPCR.FZ
uint64_t float_mode() { return __builtin_aarch64_get_fpcr(); }
void set_float_mode(uint64_t mode) { __builtin_aarch64_set_fpcr(static_cast<unsigned>(mode)); }
#else
constexpr uint64_t kFlushDenormals = 0;
uint64_t float_mode() { return 0; }
void set_float_mode(uint64_t /*mode*/) {}
#endif

thread_local int thread_limit = 0;

// libgomp gives each calling thread a team of its own, so only one caller at a time may start one.
std::atomic<bool> team_is_taken = false;

// libgomp's threads do not survive a fork, so a child never gets the team.
const int kForkHandler = pthread_atfork(nullptr, nullptr, [] { team_is_taken = true; });

using Clock = std::chrono::steady_clock;

// When other processes hold the cores, the team spins through whole time slices at its barriers, and a 30 µs kernel
// takes 8 ms. Whoever sees that works alone for a while. Only the holder of the team uses this.
class Congestion {
 public:
  bool is_likely(Clock::time_point now) const { return now < alone_until_; }

  void observe(Clock::time_point end, Clock::duration elapsed, Clock::duration own_work) {
    Clock::duration wasted = elapsed - 4 * own_work;
    if (wasted > kTolerated) {
      // Alone for ever longer while it keeps happening, so that finding out costs a few per cent at most.
      factor_ = end - alone_until_ < kMemory ? std::min(2 * factor_, kLargestFactor) : 1;
      alone_until_ = end + factor_ * std::min<Clock::duration>(wasted, kMemory);
    }
  }

 private:
  static constexpr auto kTolerated = std::chrono::milliseconds(1);
  static constexpr auto kMemory = std::chrono::milliseconds(30);
  static constexpr int kLargestFactor = 32;

  Clock::time_point alone_until_;
  int factor_ = 1;
};

Congestion congestion;

// Returns false, having done nothing, if the team is of no use now.
bool run_on_team(int count, FunctionRef<void(int)> task) {
  if (team_is_taken.exchange(true, std::memory_order_acquire)) {
    return false;
  }
  Clock::time_point start = Clock::now();
  if (congestion.is_likely(start)) {
    team_is_taken.store(false, std::memory_order_release);
    return false;
  }
  Clock::duration own_work{};
  std::mutex mutex;
  std::exception_ptr failure;
  int failed_task = count;
  uint64_t mode = float_mode();
#pragma omp parallel num_threads(thread_count())
  {
    uint64_t own_mode = float_mode();
    set_float_mode(mode);
    Clock::time_point began = omp_get_thread_num() == 0 ? Clock::now() : start;
    for (int index = omp_get_thread_num(); index < count; index += omp_get_num_threads()) {
      try {
        task(index);
      } catch (...) {
        std::lock_guard lock(mutex);
        if (index < failed_task) {
          failed_task = index;
          failure = std::current_exception();
        }
      }
    }
    if (omp_get_thread_num() == 0) {
      own_work = Clock::now() - began;
    }
    set_float_mode(own_mode);
  }
  Clock::time_point end = Clock::now();
  congestion.observe(end, end - start, own_work);
  team_is_taken.store(false, std::memory_order_release);
  if (failure) {
    std::rethrow_exception(failure);
  }
  return true;
}

}  // namespace

int thread_count() {
  static const int available = omp_get_max_threads();
  return thread_limit > 0 ? std::min(thread_limit, available) : available;
}

void parallel_tasks(int count, FunctionRef<void(int)> task) {
  if (count > 1 && thread_count() > 1 && run_on_team(count, task)) {
    return;
  }
  for (int index = 0; index < count; ++index) {
    task(index);
  }
}

void parallel_for(int64_t size, int64_t grain, FunctionRef<void(int64_t, int64_t)> body) {
  int64_t most_parts = size / std::max<int64_t>(grain, 1);
  if (most_parts < 2) {
    if (size > 0) {
      body(0, size);
    }
    return;
  }
  int64_t parts = std::min<int64_t>(most_parts, thread_count());
  auto boundary = [&](int64_t part) { return size / parts * part + std::min(part, size % parts); };
  parallel_tasks(static_cast<int>(parts), [&](int part) { body(boundary(part), boundary(part + 1)); });
}

ComputeScope::ComputeScope(int max_threads) : outer_limit_(thread_limit), outer_float_mode_(float_mode()) {
  thread_limit = max_threads;
  set_float_mode(outer_float_mode_ | kFlushDenormals);
}

ComputeScope::~ComputeScope() {
  thread_limit = outer_limit_;
  set_float_mode(outer_float_mode_);
}

}  // namespace graphmill
