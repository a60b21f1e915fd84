#include "base/limits.h"

#include <utility>

#include "base/error.h"

namespace graphmill {
namespace {

thread_local Limits current;

}  // namespace

bool MemoryCap::try_take(size_t bytes) {
  size_t used = used_.load(std::memory_order_relaxed);
  while (bytes <= limit_ - used) {
    if (used_.compare_exchange_weak(used, used + bytes, std::memory_order_relaxed)) {
      return true;
    }
  }
  return false;
}

void MemoryCap::take(size_t bytes) {
  if (try_take(bytes)) {
    return;
  }
  const std::lock_guard lock(mutex_);
  for (const std::function<void()>& drop : drops_) {
    drop();
  }
  if (!try_take(bytes)) {
    fail(ErrorCode::kResourceExhausted, "out of memory: it needs ", bytes,
         " more bytes, but the Session's memory_limit is ", limit_, ", and ", used_.load(), " are in use.");
  }
}

Reclaimable::Reclaimable(std::shared_ptr<MemoryCap> cap, std::function<void()> drop) : cap_(std::move(cap)) {
  if (cap_) {
    const std::lock_guard lock(cap_->mutex_);
    entry_ = cap_->drops_.insert(cap_->drops_.end(), std::move(drop));
  }
}

Reclaimable::~Reclaimable() {
  if (cap_) {
    const std::lock_guard lock(cap_->mutex_);
    cap_->drops_.erase(entry_);
  }
}

Limits Limits::of_this_thread() { return current; }

LimitsScope::LimitsScope(Limits limits) : outer_(std::exchange(current, limits)) {}
LimitsScope::~LimitsScope() { current = outer_; }

Charge::Charge(size_t bytes) {
  if (current.memory_cap != nullptr) {
    cap_ = current.memory_cap->shared_from_this();
    add(bytes);
  }
}

Charge::Charge(const Charge& other) : cap_(other.cap_) { add(other.bytes_); }
Charge::Charge(Charge&& other) noexcept : cap_(std::move(other.cap_)), bytes_(other.bytes_) {}

Charge& Charge::operator=(Charge other) noexcept {
  std::swap(cap_, other.cap_);
  std::swap(bytes_, other.bytes_);
  return *this;
}

void Charge::add(size_t bytes) {
  if (cap_) {
    cap_->take(bytes);
    bytes_ += bytes;
  }
}

void Charge::reduce(size_t bytes) {
  if (cap_) {
    cap_->give_back(bytes);
    bytes_ -= bytes;
  }
}

}  // namespace graphmill
