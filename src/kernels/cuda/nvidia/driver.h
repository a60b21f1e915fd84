// The part of CUDA's driver API that graphmill calls. tests/simulated_gpu compares it with NVIDIA's header.
#pragma once

#include "kernels/cuda/nvidia/library.h"

namespace graphmill::cuda {

struct Driver {
  // Opens and starts it. Raises Unavailable if there is none, or if it cannot start for any reason but a lack of GPUs.
  static const Driver& get();

  static constexpr int kOutOfMemory = 2;
  static constexpr int kNoDevice = 100;
  static constexpr int kMultiprocessorCount = 16;
  static constexpr int kCapabilityMajor = 75;
  static constexpr int kCapabilityMinor = 76;
  static constexpr unsigned kNonBlockingStream = 1;
  static constexpr int kRelaxedCapture = 2;

  // The file of a CUDA library for each release that this driver can serve, newest first.
  std::vector<std::string> files_of(const std::string& stem) const;

  Library library;
  Entry<unsigned> init{library, "cuInit"};
  Entry<int*> get_version{library, "cuDriverGetVersion"};
  Entry<int*> count_devices{library, "cuDeviceGetCount"};
  Entry<int*, int> get_device{library, "cuDeviceGet"};
  Entry<char*, int, int> get_name{library, "cuDeviceGetName"};
  Entry<int*, int, int> get_attribute{library, "cuDeviceGetAttribute"};
  Entry<size_t*, int> get_total_memory{library, "cuDeviceTotalMem_v2"};
  Entry<void**, int> retain_context{library, "cuDevicePrimaryCtxRetain"};
  Entry<void*> set_context{library, "cuCtxSetCurrent"};

  Entry<void**, size_t> allocate{library, "cuMemAlloc_v2"};
  Entry<void*> free{library, "cuMemFree_v2"};
  Entry<void**, size_t> allocate_pinned{library, "cuMemAllocHost_v2"};
  Entry<void*, const void*, size_t, void*> upload{library, "cuMemcpyHtoDAsync_v2"};
  Entry<void*, const void*, size_t, void*> download{library, "cuMemcpyDtoHAsync_v2"};
  Entry<void*, const void*, size_t, void*> copy{library, "cuMemcpyDtoDAsync_v2"};
  Entry<void*, unsigned char, size_t, void*> fill{library, "cuMemsetD8Async"};

  Entry<void**, unsigned> create_stream{library, "cuStreamCreate"};
  Entry<void*> synchronize{library, "cuStreamSynchronize"};
  Entry<void**, const void*> load_module{library, "cuModuleLoadData"};
  Entry<void**, void*, const char*> get_function{library, "cuModuleGetFunction"};
  Entry<void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void*, void**, void**> launch{
      library, "cuLaunchKernel"};

  Entry<void*, int> begin_capture{library, "cuStreamBeginCapture_v2"};
  Entry<void*, void**> end_capture{library, "cuStreamEndCapture"};
  Entry<void**, void*, unsigned long long> instantiate_graph{library, "cuGraphInstantiateWithFlags"};
  Entry<void*, void*> launch_graph{library, "cuGraphLaunch"};
  Entry<void*> destroy_graph{library, "cuGraphDestroy"};
  Entry<void*> destroy_executable_graph{library, "cuGraphExecDestroy"};

  const int start_status = init.attempt(0);
};

// The advice for a library of NVIDIA's that is not there.
std::string how_to_install(const std::string& library);

}  // namespace graphmill::cuda
