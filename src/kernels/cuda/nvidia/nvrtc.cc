#include "kernels/cuda/nvidia/nvrtc.h"

#include <algorithm>

#include "base/error.h"
#include "base/stable_hashes.h"
#include "kernels/cuda/kernel_cache.h"
#include "kernels/cuda/nvidia/driver.h"

namespace graphmill::cuda {
namespace {

struct DeviceFile {
  const char* name;
  const char* text;
};

const std::vector<DeviceFile>& device_files() {
  static const std::vector<DeviceFile> files = {
#include "graphmill/cuda_device_files.inc"
  };
  return files;
}

std::string explain(const Library& library, int status) { return status_text(library, "nvrtcGetErrorString", status); }

class Program {
 public:
  Program(const Nvrtc& nvrtc, const std::string& source) : nvrtc_(nvrtc) {
    std::vector<const char*> names;
    std::vector<const char*> texts;
    for (const DeviceFile& file : device_files()) {
      names.push_back(file.name);
      texts.push_back(file.text);
    }
    nvrtc.create(&handle, source.c_str(), "kernel.cu", static_cast<int>(names.size()), texts.data(), names.data());
  }
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program() { nvrtc_.destroy.attempt(&handle); }

  std::string read(const Entry<void*, size_t*>& get_size, const Entry<void*, char*>& get) const {
    size_t size = 0;
    get_size(handle, &size);
    std::string bytes(size, '\0');
    get(handle, bytes.data());
    return bytes;
  }

  void* handle = nullptr;

 private:
  const Nvrtc& nvrtc_;
};

}  // namespace

const Nvrtc& Nvrtc::get() {
  static const Nvrtc nvrtc{Library(Driver::get().files_of("libnvrtc"), how_to_install("NVRTC"), explain)};
  return nvrtc;
}

KernelCompiler::KernelCompiler(int capability) {
  int count = 0;
  nvrtc_.count_architectures(&count);
  std::vector<int> known(count);
  nvrtc_.list_architectures(known.data());
  int major = 0;
  int minor = 0;
  nvrtc_.get_version(&major, &minor);
  nvrtc_.library.preload(text("libnvrtc-builtins.so.", major, ".", minor));  // NVIDIA's wheel of 13.0 has no RUNPATH.
  auto after = std::ranges::upper_bound(known, capability);
  if (after == known.begin()) {
    fail(ErrorCode::kUnavailable, "Cannot use a GPU: it has compute capability ", capability / 10, ".", capability % 10,
         ", which NVRTC ", major, ".", minor, " no longer supports.");
  }
  makes_machine_code_ = after[-1] == capability;
  options_ = {text("--gpu-architecture=", makes_machine_code_ ? "sm_" : "compute_", after[-1]), "--std=c++17",
              "--device-as-default-execution-space",
              "--fmad=false",  // The user's a * b + c must round twice,
              "--ftz=true"};   // and denormals are flushed, as on the CPU.
  if (std::pair(major, minor) >= std::pair(12, 4)) {
    options_.emplace_back("--minimal");
  }
  settings_ = text(major, ".", minor);
  for (const std::string& option : options_) {
    settings_ += option;
  }
  for (const DeviceFile& file : device_files()) {
    settings_ += text(" ", fingerprint(file.text));
  }
}

std::string KernelCompiler::compile(const std::string& source) const {
  Program program(nvrtc_, source);
  std::vector<const char*> options;
  for (const std::string& option : options_) {
    options.push_back(option.c_str());
  }
  if (int status = nvrtc_.compile.attempt(program.handle, static_cast<int>(options.size()), options.data())) {
    fail(ErrorCode::kInternal, "NVRTC cannot compile a kernel: ", explain(nvrtc_.library, status), "\n",
         program.read(nvrtc_.get_log_size, nvrtc_.get_log).c_str(), source);
  }
  return makes_machine_code_ ? program.read(nvrtc_.get_cubin_size, nvrtc_.get_cubin)
                             : program.read(nvrtc_.get_ptx_size, nvrtc_.get_ptx);
}

KernelCompiler::Image KernelCompiler::image_of(const std::string& source) const {
  std::string key = settings_ + source;
  if (std::optional<std::string> bytes = find_cached_kernel(key)) {
    return {*std::move(bytes), true};
  }
  Image image{compile(source)};
  cache_kernel(key, image.bytes);
  return image;
}

}  // namespace graphmill::cuda
