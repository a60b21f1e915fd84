// The processor, as a kernel asks for it.
#pragma once

#include "tensorflow/core/framework/types.h"
#include "tensorflow/core/lib/core/threadpool.h"

namespace tensorflow {

class DeviceBase {
 public:
  struct CpuWorkerThreads {
    int num_threads;
    thread::ThreadPool* workers;
  };

  const CpuWorkerThreads* tensorflow_cpu_worker_threads() const { return &threads_; }

  // Eigen's expressions run on the kernel's own thread.
  GRAPHMILL_PER_LIBRARY static const Eigen::ThreadPoolDevice* eigen_cpu_device() {
    static const auto* const device = new Eigen::ThreadPoolDevice(new CallingThread, 1);
    return device;
  }

 private:
  struct CallingThread : Eigen::ThreadPoolInterface {
    void Schedule(std::function<void()> work) override { work(); }
    int NumThreads() const override { return 1; }
    int CurrentThreadId() const override { return -1; }
  };

  GRAPHMILL_PER_LIBRARY static thread::ThreadPool* pool() {
    static thread::ThreadPool instance;
    return &instance;
  }

  CpuWorkerThreads threads_ = {pool()->NumThreads(), pool()};
};

}  // namespace tensorflow
