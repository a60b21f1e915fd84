#include "compile/micro_batch_kernel.h"

#include <algorithm>
#include <cstring>

#include "base/parallel.h"
#include "compile/code.h"
#include "kernels/cpu/scratch.h"

namespace graphmill::compile {
namespace {

// In multiply-adds: about a tenth of a second. Each kernel packs the weights again.
constexpr double kWorkPerThread = 5e9;

struct Bodies {
  explicit Bodies(const ir::MicroBatches::Plan& plan)
      : rows(plan.rows),
        batches(plan.batches),
        threads(plan.threads),
        keeps_weights(plan.keeps_weights),
        arguments(plan.arguments) {
    ComputeScope one_thread(1);
    for (const ir::Program& body : plan.bodies) {
      const Code& code = codes.emplace_back(generate_code(body, /*optimize=*/true));
      kept_offsets.push_back(kept_bytes);
      kept_bytes += cpu::whole_cache_lines(code.kept_bytes);
      arena_bytes = std::max(arena_bytes, code.arena_bytes);
      address_count = std::max(address_count, code.addresses.size());
    }
  }

  int64_t first_row_of(int64_t batch) const { return batch * rows / batches; }

  int64_t rows;
  int64_t batches;
  int threads;
  bool keeps_weights;
  std::vector<ir::MicroBatches::Argument> arguments;
  std::vector<Code> codes;
  std::vector<size_t> kept_offsets;
  size_t kept_bytes = 0;
  size_t arena_bytes = 0;
  size_t address_count = 0;
};

class MicroBatchKernel final : public cpu::Kernel {
 public:
  // Of each thread's micro-batches, it runs [begin, end).
  MicroBatchKernel(std::shared_ptr<const Bodies> bodies, int64_t begin, int64_t end)
      : bodies_(std::move(bodies)), begin_(begin), end_(end) {}

  void run(cpu::Arguments arguments) const override {
    KernelTimer* timer = KernelTimer::current();
    if (timer == nullptr) {
      parallel_tasks(bodies_->threads, [&](int thread) { run_share(arguments, thread); });
      return;
    }
    std::vector<KernelTally> tallies(bodies_->threads);
    parallel_tasks(bodies_->threads, [&](int thread) {
      KernelTimer::InUse tally(&tallies[thread]);
      run_share(arguments, thread);
    });
    timer->set_measured(KernelTally::combined(tallies));
  }

 private:
  void run_share(cpu::Arguments arguments, int thread) const {
    const Bodies& bodies = *bodies_;
    ComputeScope one_thread(1);
    cpu::Scratch arena(bodies.arena_bytes);
    cpu::Scratch kept_for_now(bodies.keeps_weights ? 0 : bodies.kept_bytes);
    cpu::Scratch pointers(bodies.address_count * sizeof(void*));
    auto* kept = kept_for_now.as<std::byte>();
    if (bodies.keeps_weights) {
      kept = static_cast<std::byte*>(arguments[bodies.arguments.size()]) + thread * bodies.kept_bytes;
    } else {
      for (size_t i = 0; i < bodies.codes.size(); ++i) {
        bodies.codes[i].forget_kept(kept + bodies.kept_offsets[i]);
      }
    }
    auto address_of = [&](size_t index, int64_t row) {
      auto [row_step, sum_bytes] = bodies.arguments[index];
      return static_cast<std::byte*>(arguments[index]) + row * row_step + thread * sum_bytes;
    };
    for (size_t index = 0; begin_ == 0 && index < bodies.arguments.size(); ++index) {
      std::fill_n(address_of(index, 0), bodies.arguments[index].sum_bytes, std::byte{0});
    }
    int64_t skipped = bodies.batches / bodies.threads * thread;
    for (int64_t batch = skipped + begin_; batch < skipped + end_; ++batch) {
      int64_t row = bodies.first_row_of(batch);
      size_t body = bodies.first_row_of(batch + 1) - row - bodies.rows / bodies.batches;
      auto input = [&](const Address& address) { return address_of(address.index, row); };
      const Code& code = bodies.codes[body];
      code.bind(input, arena.as<std::byte>(), kept + bodies.kept_offsets[body], pointers.as<void*>());
      code.call_kernels(pointers.as<void*>(), [] {});
    }
  }

  std::shared_ptr<const Bodies> bodies_;
  int64_t begin_;
  int64_t end_;
};

}  // namespace

MicroBatchKernels make_micro_batch_kernels(const ir::MicroBatches::Plan& plan) {
  auto bodies = std::make_shared<const Bodies>(plan);
  int64_t each = plan.batches / plan.threads;
  int64_t count = std::min(static_cast<int64_t>(plan.work / plan.threads / kWorkPerThread) + 1, each);
  MicroBatchKernels made;
  for (int64_t i = 0; i < count; ++i) {
    made.kernels.push_back(std::make_unique<MicroBatchKernel>(bodies, each * i / count, each * (i + 1) / count));
  }
  for (int thread = 0; plan.keeps_weights && thread < plan.threads; ++thread) {
    for (size_t body = 0; body < bodies->codes.size(); ++body) {
      for (size_t offset : bodies->codes[body].kept_offsets) {
        made.kept_offsets.push_back(made.kept_bytes + bodies->kept_offsets[body] + offset);
      }
    }
    made.kept_bytes += bodies->kept_bytes;
  }
  return made;
}

}  // namespace graphmill::compile
