#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>

namespace simulated_gpu {

// A NaN in every floating type, and -1 in every signed one.
inline constexpr int kGarbage = 0xFF;

// The allocations of one device, or the host's page-locked ones. No address is given out twice.
class Memory {
 public:
  enum class Kind { kDevice, kPageLocked };

  Memory(Kind kind, size_t capacity) : kind_(kind), capacity_(capacity) {}

  uint64_t allocate(size_t size);
  void free(uint64_t address);

  // Where the bytes are really kept, or null unless they all lie in one allocation.
  std::byte* find(uint64_t address, size_t size);

 private:
  struct Allocation {
    uint64_t address;
    size_t size;
    std::byte* bytes;
    size_t filled;  // Garbage is written on first use, so that a large, idle allocation costs nothing.
    std::unique_ptr<std::byte[]> storage;
  };

  Allocation* holder_of(uint64_t address);

  Kind kind_;
  size_t capacity_;
  size_t used_ = 0;
  std::map<uint64_t, Allocation> allocations_;
  std::array<Allocation*, 256> recent_{};  // By page.
};

Memory& page_locked_memory();

// An access by the device, which also reaches page-locked memory. Throws the fault that a GPU would raise.
std::byte* access(Memory& device, uint64_t address, size_t size, size_t alignment);

template <class T>
T* access_array(Memory& device, const void* address, size_t count) {
  return reinterpret_cast<T*>(access(device, reinterpret_cast<uint64_t>(address), count * sizeof(T), sizeof(T)));
}

inline bool overlap(uint64_t a, size_t a_size, uint64_t b, size_t b_size) {
  return a_size > 0 && b_size > 0 && a < b + b_size && b < a + a_size;
}

}  // namespace simulated_gpu
