// The one interface to a GPU. Everything above it deals in CUDA C, device addresses and the descriptions of products.
// All work goes into one stream, in order, so memory that is released may be handed out again at once.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/device.h"
#include "base/function_ref.h"
#include "base/tensor.h"

namespace graphmill::cuda {

class Blas;
class Dnn;

struct GpuInfo {
  int ordinal;  // Among those that CUDA_VISIBLE_DEVICES leaves.
  std::string name;
  int capability;  // Such as 90.
  int multiprocessors;
  size_t memory_bytes;
};

// Raises Unavailable, with the reason, if there is no driver to ask.
std::vector<GpuInfo> list_gpus();

// Totals since the GPU was opened.
struct GpuCounters {
  std::atomic<int64_t> uploads;
  std::atomic<int64_t> downloads;
  std::atomic<int64_t> waits;
  std::atomic<int64_t> launches;  // Of our own kernels, outside a replay.
  std::atomic<int64_t> replays;
  std::atomic<int64_t> compilations;
  std::atomic<int64_t> cudnn_refusals;  // Convolutions that fell to the plain sums, though cuDNN could describe them.
};

class Gpu final : public Device {
 public:
  // Lets a thread give the GPU work that nobody else's comes between. Turns nest. The methods of Device take their own.
  class Turn {
   public:
    explicit Turn(Gpu& gpu);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

   private:
    Gpu& gpu_;
  };

  struct Function;
  using Recording = std::shared_ptr<void>;

  // It stays open for the life of the process.
  static Gpu& open(int ordinal);
  static Gpu& of(Device& device) { return static_cast<Gpu&>(device); }
  ~Gpu() override;

  const GpuInfo& info() const;
  GpuCounters& counters() const;
  size_t bytes_in_use() const;

  std::byte* allocate(size_t bytes) override;
  void release(std::byte* memory, size_t bytes) noexcept override;
  void upload(void* to, const void* from_host, size_t bytes) override;
  void download(void* to_host, const void* from, size_t bytes) override;
  void copy(void* to, const void* from, size_t bytes) override;
  void add(DType dtype, void* sums, const void* terms, int64_t count) override;
  void wait() override;

  // The rest needs a turn.

  // The function `kernel` of some CUDA C. It can be launched after the next compile_functions().
  const Function& function(const std::string& source);
  void compile_functions();
  // Its parameters are all 64 bits wide.
  void launch(const Function& function, int64_t blocks, int threads, std::span<uint64_t> parameters);
  void fill(void* memory, uint8_t byte, size_t bytes);
  const Blas& blas();
  const Dnn& dnn();
  // Room for the record of faults.h.
  void* fault_record() const;

  // Makes a CUDA graph of the launches, copies on the device and library calls of `work`, without running them. It is
  // null if the driver cannot.
  Recording record(FunctionRef<void()> work);
  void replay(const Recording& recording);

  // Whether products and convolutions that are compiled from now on may round float32 inputs to 10 bits.
  std::atomic<bool> allows_tf32 = false;

 private:
  struct State;
  explicit Gpu(const GpuInfo& info);
  void free_unused_memory();
  // For calls that take memory of their own, which the blocks that are kept may be in the way of.
  void with_room(FunctionRef<void()> call);

  std::unique_ptr<State> state_;
};

}  // namespace graphmill::cuda
