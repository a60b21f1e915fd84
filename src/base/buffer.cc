// Buffer, declared in tensor.h.
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "base/device.h"
#include "base/error.h"
#include "base/forking.h"
#include "base/limits.h"
#include "base/sanitizers.h"
#include "base/tensor.h"

namespace graphmill {
namespace {

constexpr size_t kCacheLine = 64;
constexpr size_t kHugePage = size_t{2} << 20;

// malloc hands large blocks back to the system, so a step that makes a few would fault in every page again, which
// costs more than most kernels that fill them. The most recently freed ones are kept instead.
class SpareBlocks {
 public:
  static constexpr size_t kSmallest = size_t{64} << 10;
  static constexpr size_t kLargest = size_t{32} << 20;
  static constexpr size_t kMostBytes = size_t{128} << 20;

  static SpareBlocks& instance() {
    static auto* const blocks = new SpareBlocks;  // Never destroyed: tensors may outlive static objects.
    return *blocks;
  }

  void* take(size_t bytes) {
    std::lock_guard lock(mutex_);
    for (auto block = blocks_.rbegin(); block != blocks_.rend(); ++block) {
      if (block->second == bytes) {
        void* memory = block->first;
        blocks_.erase(std::next(block).base());
        total_ -= bytes;
        return memory;
      }
    }
    return nullptr;
  }

  void keep(void* memory, size_t bytes) {
    std::lock_guard lock(mutex_);
    blocks_.emplace_back(memory, bytes);
    for (total_ += bytes; total_ > kMostBytes; blocks_.erase(blocks_.begin())) {
      std::free(blocks_.front().first);
      total_ -= blocks_.front().second;
    }
  }

 private:
  SpareBlocks() { hold_across_forks(mutex_); }

  std::mutex mutex_;
  std::vector<std::pair<void*, size_t>> blocks_;  // Oldest first.
  size_t total_ = 0;
};

// Keeping blocks would hide uses after free from one sanitizer, and its lock would hide races from the other.
bool is_kept(size_t bytes) {
  return !kChecksAddresses && !kChecksThreads && bytes >= SpareBlocks::kSmallest && bytes <= SpareBlocks::kLargest;
}

size_t alignment_for(size_t bytes) { return bytes >= 2 * kHugePage ? kHugePage : kCacheLine; }

// Aligning by hand keeps small tensors on malloc's fast path, which aligned_alloc leaves. Kept blocks come in eight
// sizes to a doubling, so that similar tensors can use each other's.
size_t space_for(size_t bytes) {
  size_t step = is_kept(bytes) ? std::bit_floor(bytes) / 8 : 1;
  return (bytes + step - 1) / step * step + alignment_for(bytes);
}

}  // namespace

Buffer::Buffer(size_t bytes, Device* device) : size_(bytes), device_(device) {
  if (Limits::of_this_thread().memory_cap != nullptr) [[unlikely]] {
    charge_ = std::make_shared<Charge>(std::max(bytes, bytes + kTensorOverhead));
  }
  if (device != nullptr) {
    data_ = device->allocate(bytes);
    return;
  }
  size_t space = space_for(bytes);
  allocation_ = is_kept(bytes) ? SpareBlocks::instance().take(space) : nullptr;
  bool is_new = allocation_ == nullptr;
  if (is_new && space > bytes) {
    allocation_ = std::malloc(space);
  }
  if (allocation_ == nullptr) {
    fail(ErrorCode::kResourceExhausted, "out of memory: cannot allocate ", bytes, " bytes.");
  }
  void* start = allocation_;
  data_ = static_cast<std::byte*>(std::align(alignment_for(bytes), bytes, start, space));
  poison(static_cast<std::byte*>(allocation_), data_);
  poison(data_ + bytes, data_ + space);
#ifdef MADV_HUGEPAGE
  if (is_new && alignment_for(bytes) == kHugePage) {
    madvise(data_, bytes, MADV_HUGEPAGE);  // Random rows of a large table otherwise miss the TLB every time.
  }
#endif
}

Buffer::Buffer(Buffer&& other) noexcept { *this = std::move(other); }

Buffer& Buffer::operator=(Buffer&& other) noexcept {
  std::swap(allocation_, other.allocation_);
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  std::swap(device_, other.device_);
  std::swap(charge_, other.charge_);
  return *this;
}

Buffer::~Buffer() {
  if (device_ != nullptr) {
    device_->release(data_, size_);
  } else if (is_kept(size_)) {
    SpareBlocks::instance().keep(allocation_, space_for(size_));
  } else {
    std::free(allocation_);
  }
}

}  // namespace graphmill
