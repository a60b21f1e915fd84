// What the kernels of one compiled segment share: scratch memory, the places where they can fail, their random streams
// and their constants. Once a run has met the same addresses twice, it replays as one CUDA graph.
#pragma once

#include <deque>
#include <functional>

#include "ir/program.h"
#include "kernels/cpu/kernel.h"
#include "kernels/cuda/faults.h"
#include "kernels/cuda/gpu.h"

namespace graphmill::cuda {

using cpu::Arguments;
using cpu::Kernel;

// Where a step finds a buffer.
struct Place {
  enum class Kind : uint8_t { kArgument, kScratch, kRandomPositions };

  Kind kind;
  size_t argument = 0;
  size_t offset = 0;  // In bytes.

  Place after(size_t bytes) const { return {kind, argument, offset + bytes}; }
};

inline Place argument(size_t number) { return {Place::Kind::kArgument, number}; }

class Sequence {
 public:
  using Step = std::function<void(Arguments)>;

  explicit Sequence(Gpu& gpu) : gpu(gpu) {}

  // A kernel is made of the steps that are added before end_kernel(). Building needs the GPU's turn.
  void begin_kernel(int origin, bool writes_state);
  // A step that does nothing after a fault.
  void add_step(Step step);
  // A step that cannot tell, such as a library's.
  void add_blind_step(Step step);
  // A step that waits for the GPU, which no graph can hold.
  void add_host_step(Step step);
  std::unique_ptr<Kernel> end_kernel();

  // Memory that lasts until the kernel ends.
  Place add_scratch(size_t bytes);
  // Holds the first block that the stream gives to each run.
  Place add_random_stream(const ir::Philox& philox);
  // Returns the site's number. `raise` throws the error for a fault there.
  size_t add_fault_site(std::function<void(const Fault&)> raise, int origin = kNoOrigin);
  bool writes_state() const { return writes_state_; }
  size_t fault_site_count() const { return sites_.size(); }
  // A copy on the GPU. Segments share large ones.
  Tensor add_constant(const Tensor& constant);
  void finish();

  size_t scratch_bytes() const { return scratch_bytes_; }
  void* address_of(const Place& place, Arguments arguments) const;

  // `call_kernels` calls each kernel with its part of the `arguments`. If the run `is_timed`, each waits for the GPU.
  void run(std::span<void* const> arguments, std::byte* scratch, bool is_timed, FunctionRef<void()> call_kernels);

  Gpu& gpu;

 private:
  struct Site {
    std::function<void(const Fault&)> raise;
    int origin;
  };
  struct Replay {
    std::vector<void*> arguments;
    std::byte* scratch;
    Gpu::Recording recording;
  };

  void upload_random_positions();
  const Gpu::Recording* recording_for(std::span<void* const> arguments, FunctionRef<void()> call_kernels);
  void raise_any_fault();

  std::vector<Step> steps_;  // Of the kernel that is being built, like the next three.
  int origin_ = kNoOrigin;
  bool writes_state_ = false;
  size_t kernel_scratch_bytes_ = 0;

  size_t scratch_bytes_ = 0;
  size_t step_count_ = 0;
  std::vector<Site> sites_;
  std::vector<ir::Philox> streams_;
  Buffer random_positions_;
  std::vector<std::shared_ptr<const void>> shared_constants_;

  // The GPU's turn guards these.
  bool can_replay_ = true;
  std::deque<Replay> replays_;  // The latest first.
  std::byte* scratch_ = nullptr;
  bool is_timed_ = false;
};

}  // namespace graphmill::cuda
