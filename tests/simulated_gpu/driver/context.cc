// Initialisation, devices and their primary contexts.
#include "driver/context.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <pthread.h>

#include <cstdlib>
#include <deque>
#include <mutex>
#include <set>

namespace simulated_gpu {
namespace {

std::mutex call_mutex;
std::deque<Context>* contexts = nullptr;  // One for each visible device, from cuInit on.
size_t memory_per_device = 0;
bool forked = false;
thread_local Context* current = nullptr;

uint64_t setting(const char* name, uint64_t fallback) {
  const char* text = std::getenv(name);
  uint64_t value = fallback;
  require(text == nullptr || absl::SimpleAtoi(text, &value), CUDA_ERROR_INVALID_VALUE, name, " is not a number");
  return value;
}

// The list ends at its first invalid entry.
size_t count_visible(size_t installed) {
  const char* list = std::getenv("CUDA_VISIBLE_DEVICES");
  if (list == nullptr) {
    return installed;
  }
  std::set<size_t> visible;
  for (const absl::string_view entry : absl::StrSplit(list, ',')) {
    size_t index = 0;
    if (!absl::SimpleAtoi(entry, &index) || index >= installed) {
      break;
    }
    visible.insert(index);
  }
  return visible.size();
}

std::deque<Context>& all_contexts() {
  require(contexts != nullptr, CUDA_ERROR_NOT_INITIALIZED, "cuInit has not succeeded");
  return *contexts;
}

Context& context_of(CUdevice device) {
  require(static_cast<size_t>(device) < all_contexts().size(), CUDA_ERROR_INVALID_DEVICE, "there is no device ",
          device);
  return all_contexts()[device];
}

int attribute_of(const Context& context, CUdevice_attribute attribute) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return context.capability / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return context.capability % 10;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return 2;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return kMaxThreadsPerBlock;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: return kMaxSharedBytes;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE: return 32;
    default: refuse(CUDA_ERROR_INVALID_VALUE, "attribute ", static_cast<int>(attribute), " is not simulated");
  }
}

}  // namespace

Context& current_context() {
  all_contexts();
  require(current != nullptr, CUDA_ERROR_INVALID_CONTEXT, "this thread has no current context");
  require(current->fault == CUDA_SUCCESS, current->fault, "the device has faulted");
  return *current;
}

CUresult driver_call(const char* function, absl::FunctionRef<void()> body) {
  try {
    // Before the lock, which a thread that did not survive the fork may hold.
    require(!forked, CUDA_ERROR_NOT_INITIALIZED, "this process was forked after cuInit");
    const std::lock_guard lock(call_mutex);
    body();
    return CUDA_SUCCESS;
  } catch (const Refusal<CUresult>& refusal) {
    report(function, refusal);
    return refusal.status;
  }
}

extern "C" {

CUresult cuInit(unsigned int flags) {
  const CUresult status = driver_call(__func__, [&] {
    require(flags == 0, CUDA_ERROR_INVALID_VALUE, "the flags must be 0");
    if (contexts != nullptr) {
      return;
    }
    const size_t count = count_visible(setting("SIMULATED_GPU_COUNT", 1));
    const int capability = setting("SIMULATED_GPU_CAPABILITY", 79);
    memory_per_device = setting("SIMULATED_GPU_MEMORY", uint64_t{2} << 30);
    if (count > 0) {
      contexts = new std::deque<Context>;
      for (size_t i = 0; i < count; ++i) {
        contexts->push_back({Memory(Memory::Kind::kDevice, memory_per_device), capability});
      }
      pthread_atfork(nullptr, nullptr, [] { forked = true; });
    }
  });
  // Having no device is no fault of the caller's, so nothing is reported.
  return status == CUDA_SUCCESS && contexts == nullptr ? CUDA_ERROR_NO_DEVICE : status;
}

// NVRTC calls cuInit and then this, without checking that it exists, to reach the driver's cache of compiled code.
CUresult cuGetExportTable(const void** table, const CUuuid* /*id*/) {
  *table = nullptr;
  return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuDriverGetVersion(int* version) {
  return driver_call(__func__, [&] { output(version) = 13000; });
}

CUresult cuDeviceGetCount(int* count) {
  return driver_call(__func__, [&] { output(count) = all_contexts().size(); });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return driver_call(__func__, [&] {
    context_of(ordinal);
    output(device) = ordinal;
  });
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  return driver_call(__func__, [&] {
    context_of(device);
    require(length > 0, CUDA_ERROR_INVALID_VALUE, "the length is ", length);
    std::snprintf(&output(name), length, "Simulated GPU");
  });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return driver_call(__func__, [&] { output(value) = attribute_of(context_of(device), attribute); });
}

CUresult cuDeviceTotalMem_v2(size_t* bytes, CUdevice device) {
  return driver_call(__func__, [&] {
    context_of(device);
    output(bytes) = memory_per_device;
  });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* handle, CUdevice device) {
  return driver_call(__func__, [&] {
    Context& context = context_of(device);
    output(handle) = reinterpret_cast<CUcontext>(&context);
    context.retained = true;
  });
}

CUresult cuCtxSetCurrent(CUcontext handle) {
  return driver_call(__func__, [&] {
    auto* wanted = reinterpret_cast<Context*>(handle);
    bool valid = wanted == nullptr;
    for (const Context& context : all_contexts()) {
      valid = valid || (&context == wanted && context.retained);
    }
    require(valid, CUDA_ERROR_INVALID_CONTEXT, "that is not a retained context");
    current = wanted;
  });
}

}  // extern "C"
}  // namespace simulated_gpu
