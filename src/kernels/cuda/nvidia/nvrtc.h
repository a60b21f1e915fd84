// Compiles CUDA C with NVRTC, through a cache on disk.
#pragma once

#include <string>

#include "kernels/cuda/nvidia/library.h"

namespace graphmill::cuda {

struct Nvrtc {
  static const Nvrtc& get();

  Library library;
  Entry<int*, int*> get_version{library, "nvrtcVersion"};
  Entry<int*> count_architectures{library, "nvrtcGetNumSupportedArchs"};
  Entry<int*> list_architectures{library, "nvrtcGetSupportedArchs"};
  Entry<void**, const char*, const char*, int, const char* const*, const char* const*> create{library,
                                                                                              "nvrtcCreateProgram"};
  Entry<void**> destroy{library, "nvrtcDestroyProgram"};
  Entry<void*, int, const char* const*> compile{library, "nvrtcCompileProgram"};
  Entry<void*, size_t*> get_log_size{library, "nvrtcGetProgramLogSize"};
  Entry<void*, char*> get_log{library, "nvrtcGetProgramLog"};
  Entry<void*, size_t*> get_cubin_size{library, "nvrtcGetCUBINSize"};
  Entry<void*, char*> get_cubin{library, "nvrtcGetCUBIN"};
  Entry<void*, size_t*> get_ptx_size{library, "nvrtcGetPTXSize"};
  Entry<void*, char*> get_ptx{library, "nvrtcGetPTX"};
};

// Any number of threads may use one.
class KernelCompiler {
 public:
  struct Image {
    std::string bytes;  // For cuModuleLoadData.
    bool is_from_cache = false;
  };

  explicit KernelCompiler(int capability);  // Such as 90.

  // The source may include the files of kernels/cuda/device.
  Image image_of(const std::string& source) const;

 private:
  std::string compile(const std::string& source) const;

  const Nvrtc& nvrtc_ = Nvrtc::get();
  std::vector<std::string> options_;
  bool makes_machine_code_ = false;  // Or else PTX, which the driver finishes for a GPU that NVRTC does not know.
  std::string settings_;             // All but the source that decides an image.
};

}  // namespace graphmill::cuda
