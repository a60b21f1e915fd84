// What the simulator's own tests share.
#pragma once

#include <cuda.h>
#include <gtest/gtest.h>

#include <cstring>
#include <string>
#include <vector>

namespace simulated_gpu {

// Makes the device current on this thread, and returns the stream that all tests use.
CUstream stream();

// PTX for compute_XX, or a cubin for sm_XX.
std::string compile(const std::string& source, const std::string& architecture = "compute_75");
CUmodule load(const std::string& source);
CUresult launch(CUmodule module, const std::string& name, unsigned blocks, unsigned threads,
                std::vector<CUdeviceptr> arguments);

CUdeviceptr upload_bytes(const void* bytes, size_t size);
void download_bytes(void* bytes, CUdeviceptr address, size_t size);

template <class T>
CUdeviceptr upload(const std::vector<T>& values) {
  return upload_bytes(values.data(), values.size() * sizeof(T));
}

template <class T>
std::vector<T> download(CUdeviceptr address, size_t count) {
  std::vector<T> values(count);
  download_bytes(values.data(), address, count * sizeof(T));
  return values;
}

}  // namespace simulated_gpu
