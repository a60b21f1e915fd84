#include "driver/memory.h"

#include <cuda.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "driver/refusal.h"

namespace simulated_gpu {
namespace {

constexpr size_t kPage = 4096;
// All that CUDA promises, so addresses have no more.
constexpr size_t kAlignment = 256;
// Keeps an overrun from landing in the next allocation.
constexpr size_t kGap = size_t{1} << 20;

}  // namespace

uint64_t Memory::allocate(size_t size) {
  require(size > 0, CUDA_ERROR_INVALID_VALUE, "the size is 0");
  require(size <= capacity_ - used_, CUDA_ERROR_OUT_OF_MEMORY, size, " bytes are wanted and ", capacity_ - used_,
          " are free");
  const bool on_device = kind_ == Kind::kDevice;
  void* range = mmap(nullptr, size + kGap, on_device ? PROT_NONE : PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  require(range != MAP_FAILED, CUDA_ERROR_OUT_OF_MEMORY, "the host cannot map ", size, " bytes");

  std::byte* start = static_cast<std::byte*>(range) + kAlignment;
  const auto address = reinterpret_cast<uint64_t>(start);
  Allocation allocation{.address = address, .size = size, .bytes = start, .filled = 0};
  if (on_device) {
    allocation.storage = std::make_unique_for_overwrite<std::byte[]>(size);
    allocation.bytes = allocation.storage.get();
  } else {
    std::memset(start, kGarbage, size);
    allocation.filled = size;
  }
  allocations_.emplace(address, std::move(allocation));
  used_ += size;
  return address;
}

void Memory::free(uint64_t address) {
  const auto found = allocations_.find(address);
  require(found != allocations_.end(), CUDA_ERROR_INVALID_VALUE, "no allocation starts at 0x", absl::Hex(address));
  // The range stays reserved, so that a later use of it is caught.
  const size_t size = found->second.size;
  void* range = mmap(reinterpret_cast<void*>(address - kAlignment), size + kGap, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
  require(range != MAP_FAILED, CUDA_ERROR_OPERATING_SYSTEM, "the host cannot protect freed memory");
  used_ -= size;
  allocations_.erase(found);
  recent_.fill(nullptr);
}

Memory::Allocation* Memory::holder_of(uint64_t address) {
  Allocation*& recent = recent_[address / kPage % recent_.size()];
  if (recent == nullptr || address - recent->address >= recent->size) {
    const auto next = allocations_.upper_bound(address);
    recent = next == allocations_.begin() ? nullptr : &std::prev(next)->second;
  }
  return recent;
}

std::byte* Memory::find(uint64_t address, size_t size) {
  Allocation* holder = holder_of(address);
  if (holder == nullptr || size > holder->size || address - holder->address > holder->size - size) {
    return nullptr;
  }
  const size_t offset = address - holder->address;
  if (offset + size > holder->filled) {
    const size_t end = std::min(offset + size + kPage, holder->size);
    std::memset(holder->bytes + holder->filled, kGarbage, end - holder->filled);
    holder->filled = end;
  }
  return holder->bytes + offset;
}

Memory& page_locked_memory() {
  static auto* memory = new Memory(Memory::Kind::kPageLocked, SIZE_MAX / 2);
  return *memory;
}

std::byte* access(Memory& device, uint64_t address, size_t size, size_t alignment) {
  if ((address & (alignment - 1)) != 0) {
    refuse(CUDA_ERROR_MISALIGNED_ADDRESS, "0x", absl::Hex(address), " is not aligned to ", alignment, " bytes");
  }
  if (std::byte* bytes = device.find(address, size)) {
    return bytes;
  }
  if (std::byte* bytes = page_locked_memory().find(address, size)) {
    return bytes;
  }
  refuse(CUDA_ERROR_ILLEGAL_ADDRESS, size, " bytes at 0x", absl::Hex(address), " lie in no allocation of this device");
}

}  // namespace simulated_gpu
