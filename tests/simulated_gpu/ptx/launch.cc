// Runs a grid: one block after another, and a block's threads in turn up to each barrier. Both orders change from
// launch to launch, so that a race gives different results.
#include <cuda.h>

#include <algorithm>
#include <deque>
#include <numeric>
#include <random>

#include "driver/refusal.h"
#include "ptx/thread.h"

namespace simulated_gpu::ptx {
namespace {

class Grid {
 public:
  Grid(Launch& launch, Memory& memory)
      : launch_(launch), program_(*launch.program), memory_(memory), shared_(program_.owned_bytes[kBlock]) {}

  void run() {
    static std::minstd_rand random;
    std::vector<uint32_t> order(launch_.threads);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), random);
    const uint64_t first = random();
    const uint64_t step = random() % 2 == 0 ? 1 : launch_.blocks - 1;
    for (uint64_t i = 0; i < launch_.blocks; ++i) {
      run_block((first + i * step) % launch_.blocks, order);
    }
  }

 private:
  void run_block(uint32_t block, const std::vector<uint32_t>& order) {
    std::ranges::fill(shared_, std::byte{kGarbage});
    // A thread that ends leaves its state to the next, so a kernel without barriers needs only one.
    for (const uint32_t index : order) {
      Thread& thread = state(waiting_.size());
      thread.set(kThreadIndex, index);
      thread.set(kBlockIndex, block);
      resume(thread, &program_.code[launch_.kernel->entry]);
      if (thread.barrier != nullptr) {
        waiting_.push_back(&thread);
      }
    }
    while (!waiting_.empty()) {
      pass_barrier();
    }
  }

  void pass_barrier() {
    const Instruction* barrier = waiting_.front()->barrier;
    for (const Thread* thread : waiting_) {
      require(thread->barrier == barrier, CUDA_ERROR_LAUNCH_FAILED, launch_.kernel->name,
              ": the threads of a block wait at different barriers, on lines ", barrier->line, " and ",
              thread->barrier->line, " of the PTX");
    }
    std::ranges::reverse(waiting_);
    for (Thread* thread : waiting_) {
      resume(*thread, barrier + 1);
    }
    std::erase_if(waiting_, [](const Thread* thread) { return thread->barrier == nullptr; });
  }

  void resume(Thread& thread, const Instruction* next) const {
    thread.barrier = nullptr;
    try {
      while (next != nullptr) {
        next = next->run(*next, thread);
      }
    } catch (const Refusal<CUresult>& fault) {
      refuse(fault.status, launch_.kernel->name, ", block ", thread.get<uint32_t>(kBlockIndex), ", thread ",
             thread.get<uint32_t>(kThreadIndex), ", line ", next->line, " of the PTX: ", fault.what());
    }
  }

  // States are kept between launches, since allocating them would cost more than a small kernel does.
  Thread& state(size_t index) {
    static auto* states = new std::deque<Thread>;
    if (index == states->size()) {
      states->emplace_back();
    }
    Thread& thread = (*states)[index];
    if (index == prepared_) {
      prepare(thread);
      ++prepared_;
    }
    return thread;
  }

  void prepare(Thread& thread) {
    const std::vector<uint64_t>& constants = program_.constants;
    thread.register_file.resize(std::max(thread.register_file.size(), constants.size() + program_.register_count));
    thread.registers = std::reverse_copy(constants.begin(), constants.end(), thread.register_file.data());
    thread.set(kBlockSize, launch_.threads);
    thread.set(kGridSize, launch_.blocks);
    thread.local_bytes.assign(program_.owned_bytes[kThread], std::byte{kGarbage});
    thread.calls.clear();
    thread.program = &program_;
    thread.memory = &memory_;
    thread.bytes_of[kModule] = program_.module_bytes.data();
    thread.bytes_of[kLaunch] = launch_.arguments.data();
    thread.bytes_of[kBlock] = shared_.data();
    thread.bytes_of[kThread] = thread.local_bytes.data();
  }

  Launch& launch_;
  Program& program_;
  Memory& memory_;
  std::vector<std::byte> shared_;
  std::vector<Thread*> waiting_;
  size_t prepared_ = 0;
};

}  // namespace

void run(Launch& launch, Memory& memory) { Grid(launch, memory).run(); }

}  // namespace simulated_gpu::ptx
