// Runs a fused program tile by tile, so that its intermediate values never leave the L1 cache.
#include <algorithm>
#include <span>

#include "base/parallel.h"
#include "kernels/cpu/fused/tile_plan.h"
#include "kernels/cpu/kernel.h"
#include "kernels/cpu/scratch.h"

namespace graphmill::cpu {
namespace fused {
namespace {

// The least work, in picoseconds, that repays handing it and its data to another core.
constexpr int64_t kWorkPerThread = 12'000'000;
// Threads' ranges begin at multiples of the tiling's unit if there are this many, and otherwise on a cache line.
constexpr int64_t kUnitsForEvenSplit = 32;
constexpr int64_t kSplitAlignment = 16;
constexpr size_t kStackScratchBytes = size_t{8} * 1024;

[[gnu::always_inline]] inline void run_calls(std::span<const Call> calls, void* const* slots, int64_t count) {
  for (const Call& call : calls) {
    try {
      call.kernel(slots[call.operands[0]], slots[call.operands[1]], slots[call.operands[2]], slots[call.result], count);
    } catch (Error& error) {
      error.origin = call.origin;
      throw;
    }
  }
}

[[gnu::always_inline]] inline void run_gathers(const std::vector<Gather>& gathers, Arguments arguments, void** slots,
                                               int64_t position, int64_t count) {
  for (const Gather& gather : gathers) {
    void* buffer = slots[gather.buffer];
    if (gather.fills_store) {
      gather.reader.copy(arguments[gather.load], position, count, buffer);
      slots[gather.load] = buffer;
    } else {
      slots[gather.load] = gather.reader.view(arguments[gather.load], position, count, buffer);
    }
  }
}

[[gnu::always_inline]] inline void run_steps(const TilePlan& plan, void* const* slots, int64_t position,
                                             int64_t count) {
  if (plan.loop) {
    plan.loop->run(slots, position, count);
  } else {
    run_calls(plan.calls, slots, count);
  }
}

// Builds the table of slots, and does the work that is the same for every tile.
[[gnu::always_inline]] inline void** start_range(const TilePlan& plan, Arguments arguments, int64_t begin,
                                                 int64_t longest_tile, std::byte* scratch) {
  auto** slots = reinterpret_cast<void**>(scratch);
  size_t slot = 0;
  for (int64_t step : plan.argument_steps) {
    slots[slot] = static_cast<std::byte*>(arguments[slot]) + begin * step;
    ++slot;
  }
  for (size_t offset : plan.register_offsets) {
    slots[slot++] = scratch + offset;
  }
  run_calls(plan.uniform_calls, slots, 1);
  run_calls(plan.fills, slots, longest_tile);
  run_gathers(plan.periodic_gathers, arguments, slots, begin, longest_tile);
  return slots;
}

// Runs any plan.
class TiledKernel : public FusedKernel {
 public:
  explicit TiledKernel(TilePlan plan) : plan_(std::move(plan)) {
    if (plan_.tiling.unit > 1 && plan_.size / plan_.tiling.unit >= kUnitsForEvenSplit) {
      split_unit_ = plan_.tiling.unit;
    }
    for (const Reduction& reduction : plan_.reductions) {
      if (!reduction.reducer.is_single_group()) {
        split_unit_ = reduction.reducer.group_size();
      }
    }
    most_parts_ = plan_.size / std::max(kWorkPerThread / std::max<int64_t>(plan_.position_cost, 1), split_unit_);
    for (const Reduction& reduction : plan_.reductions) {
      most_parts_ = std::min(most_parts_, reduction.reducer.most_parts());
    }
  }

  void run(Arguments arguments) const override {
    if (most_parts_ < 2) {
      run_part(arguments, 0, plan_.size, nullptr);
    } else {
      run_in_parts(arguments, static_cast<int>(std::min<int64_t>(most_parts_, thread_count())));
    }
  }

  void run_range(Arguments arguments, int64_t begin, int64_t end) const override {
    if (begin < end) {
      run_part(arguments, begin, end, nullptr);
    }
  }

 protected:
  const TilePlan& plan() const { return plan_; }

 private:
  void run_in_parts(Arguments arguments, int parts) const {
    Scratch partial_results((parts - 1) * plan_.partial_bytes);
    auto* partials = partial_results.as<std::byte>();
    auto partials_of = [&](int part) { return part == 0 ? nullptr : partials + (part - 1) * plan_.partial_bytes; };
    int64_t units = plan_.size / split_unit_;
    auto boundary = [&](int part) { return part == parts ? plan_.size : units * part / parts * split_unit_; };
    parallel_tasks(parts,
                   [&](int part) { run_part(arguments, boundary(part), boundary(part + 1), partials_of(part)); });
    for (const Reduction& reduction : plan_.reductions) {
      for (int part = 1; part < parts && reduction.reducer.is_single_group(); ++part) {
        reduction.reducer.merge(partials_of(part) + reduction.partial_offset, arguments[reduction.argument]);
      }
    }
  }

  // With `partials`, reductions of a single group leave their results there.
  void run_part(Arguments arguments, int64_t begin, int64_t end, std::byte* partials) const {
    Scratch memory(plan_.scratch_bytes);
    auto* scratch = memory.as<std::byte>();
    void** slots = start_range(plan_, arguments, begin, std::min(plan_.tiling.tile, end - begin), scratch);
    for (const Reduction& reduction : plan_.reductions) {
      Reducer::start(scratch + reduction.state_offset);
    }
    for (int64_t position = begin; position < end;) {
      int64_t count = std::min(plan_.tiling.tile, end - position);
      if (plan_.tiling.long_row != 0) {
        count = std::min(count, plan_.tiling.long_row - position % plan_.tiling.long_row);
      }
      run_gathers(plan_.gathers, arguments, slots, position, count);
      run_steps(plan_, slots, position, count);
      for (const Reduction& reduction : plan_.reductions) {
        bool is_partial = partials != nullptr && reduction.reducer.is_single_group();
        void* result = is_partial ? partials + reduction.partial_offset : arguments[reduction.argument];
        reduction.reducer.take(slots[reduction.value], position, count, position + count == end,
                               scratch + reduction.state_offset, result);
      }
      run_calls(plan_.late_stores, slots, count);
      position += count;
      for (size_t slot = 0; slot < plan_.argument_steps.size(); ++slot) {
        slots[slot] = static_cast<std::byte*>(slots[slot]) + count * plan_.argument_steps[slot];
      }
    }
  }

  TilePlan plan_;
  int64_t split_unit_ = kSplitAlignment;  // Threads' ranges begin at its multiples.
  int64_t most_parts_;
};

// The bodies of loops run small programs millions of times, so these skip the bookkeeping of tiles.
class OneTileKernel final : public TiledKernel {
 public:
  using TiledKernel::TiledKernel;

  static bool suits(const TilePlan& plan) {
    return plan.size == plan.tiling.tile && plan.scratch_bytes <= kStackScratchBytes &&
           plan.size * plan.position_cost < 2 * kWorkPerThread;
  }

  void run(Arguments arguments) const override {
    alignas(kCacheLine) std::array<std::byte, kStackScratchBytes> scratch;
    int64_t size = plan().size;
    void** slots = start_range(plan(), arguments, 0, size, scratch.data());
    run_gathers(plan().gathers, arguments, slots, 0, size);
    run_steps(plan(), slots, 0, size);
    for (const Reduction& reduction : plan().reductions) {
      reduction.reducer.take_all(slots[reduction.value], arguments[reduction.argument]);
    }
    run_calls(plan().late_stores, slots, size);
  }

  void run_range(Arguments arguments, int64_t begin, int64_t end) const override {
    if (end - begin == plan().size) {
      run(arguments);
    } else {
      TiledKernel::run_range(arguments, begin, end);
    }
  }
};

// Without registers, the arguments themselves are the table of slots.
class DirectKernel final : public TiledKernel {
 public:
  using TiledKernel::TiledKernel;

  static bool suits(const TilePlan& plan) {
    return OneTileKernel::suits(plan) && plan.register_offsets.empty() && plan.gathers.empty() &&
           plan.reductions.empty();
  }

  void run(Arguments arguments) const override {
    run_steps(plan(), arguments, 0, plan().size);
    run_calls(plan().late_stores, arguments, plan().size);
  }
};

// A counter, a comparison or a multiply-add: one micro-kernel, called with no list to walk.
class SingleCallKernel final : public TiledKernel {
 public:
  explicit SingleCallKernel(TilePlan tile_plan) : TiledKernel(std::move(tile_plan)), call_(plan().calls[0]) {}

  static bool suits(const TilePlan& plan) {
    return DirectKernel::suits(plan) && plan.calls.size() == 1 && plan.late_stores.empty();
  }

  void run(Arguments arguments) const override { run_calls({&call_, 1}, arguments, plan().size); }

 private:
  Call call_;
};

}  // namespace
}  // namespace fused

std::unique_ptr<FusedKernel> make_fused(const ir::FusedProgram& program) {
  fused::TilePlan plan = fused::plan_tiles(program);
  if (fused::SingleCallKernel::suits(plan)) {
    return std::make_unique<fused::SingleCallKernel>(std::move(plan));
  }
  if (fused::DirectKernel::suits(plan)) {
    return std::make_unique<fused::DirectKernel>(std::move(plan));
  }
  if (fused::OneTileKernel::suits(plan)) {
    return std::make_unique<fused::OneTileKernel>(std::move(plan));
  }
  return std::make_unique<fused::TiledKernel>(std::move(plan));
}

}  // namespace graphmill::cpu
