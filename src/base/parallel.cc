#include "base/parallel.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <exception>
#include <mutex>

#include "base/cores.h"
#include "base/limits.h"
#include "base/team.h"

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
thread_local bool cores_own_rows = false;

std::atomic<bool> team_is_taken = false;

// Threads do not survive a fork, and a child is usually one of many, so it never gets the team.
const int kForkHandler = pthread_atfork(nullptr, nullptr, [] { team_is_taken = true; });

// Returns false, having done nothing, if somebody else has the team.
bool run_on_team(int count, FunctionRef<void(int)> task) {
  if (team_is_taken.exchange(true, std::memory_order_acquire)) {
    return false;
  }
  static auto* const team = new Team;
  std::mutex mutex;
  std::exception_ptr failure;
  int failed_task = count;
  int lanes = std::min(count, thread_count());
  team->run(lanes, [&, mode = float_mode(), limit = thread_limit, limits = Limits::of_this_thread()](int lane) {
    const LimitsScope scope(limits);
    set_float_mode(mode);
    thread_limit = limit;
    for (int index = lane; index < count; index += lanes) {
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
  });
  team_is_taken.store(false, std::memory_order_release);
  if (failure) {
    std::rethrow_exception(failure);
  }
  return true;
}

}  // namespace

int thread_count() {
  static const int available = usable_cores();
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

void parallel_copy(void* destination, const void* source, size_t bytes) {
  constexpr int64_t kGrain = 256 << 10;
  constexpr int64_t kGrainOfOwnRows = 2 << 10;
  auto size = static_cast<int64_t>(bytes);
  if (size < 2 * kGrainOfOwnRows) {
    std::memcpy(destination, source, bytes);
    return;
  }
  parallel_for(size, cores_own_rows ? kGrainOfOwnRows : kGrain, [=](int64_t begin, int64_t end) {
    std::memcpy(static_cast<std::byte*>(destination) + begin, static_cast<const std::byte*>(source) + begin,
                end - begin);
  });
}

RowOwnership::RowOwnership() : outer_(cores_own_rows) {}
RowOwnership::~RowOwnership() { cores_own_rows = outer_; }
void RowOwnership::declare() { cores_own_rows = true; }

ComputeScope::ComputeScope(int max_threads) : outer_limit_(thread_limit), outer_float_mode_(float_mode()) {
  thread_limit = max_threads;
  set_float_mode(outer_float_mode_ | kFlushDenormals);
}

ComputeScope::~ComputeScope() {
  thread_limit = outer_limit_;
  set_float_mode(outer_float_mode_);
}

}  // namespace graphmill
