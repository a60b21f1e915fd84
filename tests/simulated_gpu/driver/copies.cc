// Allocation and copies. As in NVIDIA's driver, a bad range is refused at once. It is looked up again when the copy
// runs, since a graph may outlive its memory.
#include <cstring>

#include "driver/stream.h"

namespace simulated_gpu {
namespace {

void require_on_device(CUdeviceptr address, size_t size) {
  require(current_context().memory.find(address, size) != nullptr || size == 0, CUDA_ERROR_INVALID_VALUE, size,
          " bytes at 0x", absl::Hex(address), " lie in no allocation of this device");
}

// NVIDIA accepts pageable memory, but may then wait for the stream.
uint64_t page_locked_address(const void* pointer, size_t size) {
  const auto address = reinterpret_cast<uint64_t>(pointer);
  require(page_locked_memory().find(address, size) != nullptr || size == 0, CUDA_ERROR_INVALID_VALUE, size,
          " bytes at 0x", absl::Hex(address), " are not page-locked host memory");
  return address;
}

void enqueue_copy(const char* origin, uint64_t to, uint64_t from, size_t size, CUstream stream) {
  require(!overlap(to, size, from, size), CUDA_ERROR_INVALID_VALUE, "the source and the destination overlap");
  const auto copy = [=](Memory& memory) {
    if (size > 0) {
      std::memcpy(access(memory, to, size, 1), access(memory, from, size, 1), size);
    }
  };
  enqueue(stream, {origin, copy});
}

}  // namespace

extern "C" {

CUresult cuMemAlloc_v2(CUdeviceptr* address, size_t size) {
  return driver_call(__func__, [&] {
    Context& context = current_context();
    require_no_strict_capture();
    output(address) = context.memory.allocate(size);
  });
}

CUresult cuMemFree_v2(CUdeviceptr address) {
  return driver_call(__func__, [&] {
    require_no_strict_capture();
    synchronize_context();
    current_context().memory.free(address);
  });
}

CUresult cuMemAllocHost_v2(void** pointer, size_t size) {
  return driver_call(__func__, [&] {
    current_context();
    require_no_strict_capture();
    output(pointer) = reinterpret_cast<void*>(page_locked_memory().allocate(size));
  });
}

CUresult cuMemFreeHost(void* pointer) {
  return driver_call(__func__, [&] {
    require_no_strict_capture();
    synchronize_context();
    page_locked_memory().free(reinterpret_cast<uint64_t>(pointer));
  });
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void* from, size_t size, CUstream stream) {
  return driver_call(__func__, [&, origin = __func__] {
    require_on_device(to, size);
    enqueue_copy(origin, to, page_locked_address(from, size), size, stream);
  });
}

CUresult cuMemcpyDtoHAsync_v2(void* to, CUdeviceptr from, size_t size, CUstream stream) {
  return driver_call(__func__, [&, origin = __func__] {
    require_on_device(from, size);
    enqueue_copy(origin, page_locked_address(to, size), from, size, stream);
  });
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
  return driver_call(__func__, [&, origin = __func__] {
    require_on_device(to, size);
    require_on_device(from, size);
    enqueue_copy(origin, to, from, size, stream);
  });
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t size, CUstream stream) {
  return driver_call(__func__, [&, origin = __func__] {
    require_on_device(to, size);
    const auto fill = [=](Memory& memory) {
      if (size > 0) {
        std::memset(access(memory, to, size, 1), value, size);
      }
    };
    enqueue(stream, {origin, fill});
  });
}

}  // extern "C"
}  // namespace simulated_gpu
