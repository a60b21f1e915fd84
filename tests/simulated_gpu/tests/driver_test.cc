#include <thread>

#include "tests/device.h"

namespace simulated_gpu {
namespace {

constexpr const char* kKernels = R"(
  extern "C" __global__ void add(int* x, long long amount) { x[threadIdx.x] += amount; }
  extern "C" __global__ void overrun(int* x) {
    __shared__ int few[4];
    few[threadIdx.x] = 1;
    __syncthreads();
    x[0] = few[x[1]];
  }
  extern "C" __global__ void diverge(int* x) {
    if (threadIdx.x == 0) { x[0] = 1; __syncthreads(); x[1] = 2; } else { x[2] = 3; __syncthreads(); x[3] = x[0]; }
  })";

// A fault is for ever, so each happens in a process of its own.
void expect_fault(const char* kernel, unsigned threads, int offset, CUresult fault, const char* message) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto faults_late_and_for_ever = [&] {
    CUdeviceptr x = upload<int>({0, 0, 0, 0});
    return launch(load(kKernels), kernel, 1, threads, {x + offset, 1}) == CUDA_SUCCESS &&
           cuStreamSynchronize(stream()) == fault && cuMemAlloc(&x, 4) == fault;
  };
  EXPECT_EXIT(std::_Exit(faults_late_and_for_ever() ? 0 : 1), testing::ExitedWithCode(0), message);
}

TEST(Driver, CatchesAWildAccess) { expect_fault("add", 5, 0, CUDA_ERROR_ILLEGAL_ADDRESS, "thread 4.*no allocation"); }

TEST(Driver, CatchesAMisalignedAccess) { expect_fault("add", 1, 2, CUDA_ERROR_MISALIGNED_ADDRESS, "not aligned to 4"); }

TEST(Driver, CatchesASharedOverrun) { expect_fault("overrun", 5, 0, CUDA_ERROR_ILLEGAL_ADDRESS, "outside .*few"); }

TEST(Driver, CatchesADividedBarrier) { expect_fault("diverge", 2, 0, CUDA_ERROR_LAUNCH_FAILED, "different barriers"); }

TEST(Driver, TheHostCannotTouchDeviceMemory) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(*reinterpret_cast<volatile int*>(upload<int>({1})) = 2, "");
}

TEST(Driver, NeedsAContextOnTheThreadAndFailsAfterAFork) {
  stream();
  CUdeviceptr x = 0;
  std::thread([&] { EXPECT_EQ(cuMemAlloc(&x, 4), CUDA_ERROR_INVALID_CONTEXT); }).join();
  GTEST_FLAG_SET(death_test_style, "fast");
  EXPECT_EXIT(std::_Exit(cuMemAlloc(&x, 4)), testing::ExitedWithCode(CUDA_ERROR_NOT_INITIALIZED), "forked");
}

TEST(Driver, CopiesReadPageLockedMemoryLate) {
  const CUdeviceptr x = upload<int>({0});
  int pageable = 0;
  EXPECT_EQ(cuMemcpyHtoDAsync(x, &pageable, 4, stream()), CUDA_ERROR_INVALID_VALUE);
  void* locked = nullptr;
  ASSERT_EQ(cuMemAllocHost(&locked, 8), CUDA_SUCCESS);
  EXPECT_EQ(cuMemcpyHtoDAsync(x, locked, 8, stream()), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cuMemcpyHtoDAsync(x, locked, 4, stream()), CUDA_SUCCESS);
  *static_cast<int*>(locked) = 7;
  EXPECT_EQ(download<int>(x, 1)[0], 7);
}

TEST(Driver, AGraphReplaysWhatWasCapturedUnlessThatWasInvalidated) {
  CUmodule module = load(kKernels);
  CUdeviceptr x = upload<int>({1});
  CUgraph graph = nullptr;
  CUgraphExec executable = nullptr;
  ASSERT_EQ(cuStreamBeginCapture(stream(), CU_STREAM_CAPTURE_MODE_THREAD_LOCAL), CUDA_SUCCESS);
  EXPECT_EQ(launch(module, "add", 1, 1, {x, 10}), CUDA_SUCCESS);
  ASSERT_EQ(cuStreamEndCapture(stream(), &graph), CUDA_SUCCESS);
  ASSERT_EQ(cuGraphInstantiateWithFlags(&executable, graph, 0), CUDA_SUCCESS);
  EXPECT_EQ(cuGraphDestroy(graph), CUDA_SUCCESS);
  EXPECT_EQ(cuGraphLaunch(executable, stream()), CUDA_SUCCESS);
  EXPECT_EQ(cuGraphLaunch(executable, stream()), CUDA_SUCCESS);
  EXPECT_EQ(cuGraphExecDestroy(executable), CUDA_SUCCESS);
  EXPECT_EQ(download<int>(x, 1)[0], 21);

  for (const bool allocates : {false, true}) {
    ASSERT_EQ(cuStreamBeginCapture(stream(), CU_STREAM_CAPTURE_MODE_THREAD_LOCAL), CUDA_SUCCESS);
    EXPECT_EQ(allocates ? cuMemAlloc(&x, 4) : cuStreamSynchronize(stream()), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    EXPECT_EQ(cuStreamEndCapture(stream(), &graph), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
  }
}

TEST(Driver, NamesAnUnknownInstruction) {
  const std::string ptx = compile(R"(extern "C" __global__ void f(int* x) { *x = __brev(*x); })");
  stream();
  CUmodule module = nullptr;
  testing::internal::CaptureStderr();
  EXPECT_EQ(cuModuleLoadData(&module, ptx.c_str()), CUDA_ERROR_INVALID_PTX);
  EXPECT_NE(testing::internal::GetCapturedStderr().find("unknown instruction brev.b32"), std::string::npos);
}

TEST(Driver, LoadsACubinOfItsArchitectureButCannotRunIt) {
  stream();
  CUmodule module = nullptr;
  CUfunction function = nullptr;
  EXPECT_EQ(cuModuleLoadData(&module, compile(kKernels, "sm_80").c_str()), CUDA_ERROR_NO_BINARY_FOR_GPU);
  ASSERT_EQ(cuModuleLoadData(&module, compile(kKernels, "sm_75").c_str()), CUDA_SUCCESS);
  EXPECT_EQ(cuModuleGetFunction(&function, module, "absent"), CUDA_ERROR_NOT_FOUND);
  EXPECT_EQ(launch(module, "add", 1, 1, {0, 0}), CUDA_ERROR_NOT_SUPPORTED);
}

}  // namespace
}  // namespace simulated_gpu
