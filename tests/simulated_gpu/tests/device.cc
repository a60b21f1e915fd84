#include "tests/device.h"

#include <nvrtc.h>

namespace simulated_gpu {

CUstream stream() {
  static CUcontext context = nullptr;
  static CUstream shared = nullptr;
  if (context == nullptr) {
    EXPECT_EQ(cuInit(0), CUDA_SUCCESS);
    EXPECT_EQ(cuDevicePrimaryCtxRetain(&context, 0), CUDA_SUCCESS);
  }
  EXPECT_EQ(cuCtxSetCurrent(context), CUDA_SUCCESS);
  if (shared == nullptr) {
    EXPECT_EQ(cuStreamCreate(&shared, CU_STREAM_NON_BLOCKING), CUDA_SUCCESS);
  }
  return shared;
}

std::string compile(const std::string& source, const std::string& architecture) {
  nvrtcProgram program = nullptr;
  nvrtcCreateProgram(&program, source.c_str(), "test.cu", 0, nullptr, nullptr);
  const std::string target = "-arch=" + architecture;
  const char* options[] = {"--fmad=false", "--ftz=true", "-std=c++17", "-default-device", target.c_str()};
  const nvrtcResult status = nvrtcCompileProgram(program, std::size(options), options);
  const auto fetch = [&](auto get_size, auto get) {
    size_t size = 0;
    get_size(program, &size);
    std::string text(size, '\0');
    get(program, text.data());
    return text;
  };
  EXPECT_EQ(status, NVRTC_SUCCESS) << fetch(nvrtcGetProgramLogSize, nvrtcGetProgramLog);
  std::string image =
      architecture.starts_with("sm_") ? fetch(nvrtcGetCUBINSize, nvrtcGetCUBIN) : fetch(nvrtcGetPTXSize, nvrtcGetPTX);
  nvrtcDestroyProgram(&program);
  return image;
}

CUmodule load(const std::string& source) {
  stream();
  CUmodule module = nullptr;
  EXPECT_EQ(cuModuleLoadData(&module, compile(source).c_str()), CUDA_SUCCESS);
  return module;
}

CUresult launch(CUmodule module, const std::string& name, unsigned blocks, unsigned threads,
                std::vector<CUdeviceptr> arguments) {
  CUfunction function = nullptr;
  EXPECT_EQ(cuModuleGetFunction(&function, module, name.c_str()), CUDA_SUCCESS);
  std::vector<void*> pointers;
  for (CUdeviceptr& argument : arguments) {
    pointers.push_back(&argument);
  }
  return cuLaunchKernel(function, blocks, 1, 1, threads, 1, 1, 0, stream(), pointers.data(), nullptr);
}

CUdeviceptr upload_bytes(const void* bytes, size_t size) {
  stream();
  void* staging = nullptr;
  CUdeviceptr address = 0;
  EXPECT_EQ(cuMemAllocHost(&staging, size), CUDA_SUCCESS);
  EXPECT_EQ(cuMemAlloc(&address, size), CUDA_SUCCESS);
  std::memcpy(staging, bytes, size);
  EXPECT_EQ(cuMemcpyHtoDAsync(address, staging, size, stream()), CUDA_SUCCESS);
  EXPECT_EQ(cuMemFreeHost(staging), CUDA_SUCCESS);
  return address;
}

void download_bytes(void* bytes, CUdeviceptr address, size_t size) {
  void* staging = nullptr;
  ASSERT_EQ(cuMemAllocHost(&staging, size), CUDA_SUCCESS);
  EXPECT_EQ(cuMemcpyDtoHAsync(staging, address, size, stream()), CUDA_SUCCESS);
  ASSERT_EQ(cuStreamSynchronize(stream()), CUDA_SUCCESS);
  std::memcpy(bytes, staging, size);
  EXPECT_EQ(cuMemFreeHost(staging), CUDA_SUCCESS);
}

}  // namespace simulated_gpu
