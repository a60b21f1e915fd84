#include "base/limits.h"

#include <utility>

#include "base/error.h"

namespace graphmill {
namespace {

thread_local Limits current;

}  // namespace

void MemoryCap::take(size_t bytes) {
  size_t used = used_.load(std::memory_order_relaxed);
  while (bytes <= limit_ - used) {
    if (used_.compare_exchange_weak(used, used + bytes, std::memory_order_relaxed)) {
      return;
    }
  }
  fail(ErrorCode::kResourceExhausted, "out of memory: it needs ", bytes,
       " more bytes, but the Session's memory_limit is ", limit_, ", and ", used, " are in use.");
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
