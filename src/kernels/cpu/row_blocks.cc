#include "kernels/cpu/row_blocks.h"

#include <algorithm>
#include <map>

#include "base/parallel.h"
#include "kernels/cpu/scratch.h"

namespace graphmill::cpu {
namespace {

// A few values of this many elements fit in the first two caches, and each call still has microseconds of work.
constexpr int64_t kBlockSize = 4096;
constexpr int64_t kCacheLineBytes = 64;

ir::FusedProgram for_some_rows(ir::FusedProgram program, int64_t all_rows, int64_t rows) {
  program.size = program.size / all_rows * rows;
  for (ir::FusedLoad& load : program.loads) {
    load.layout.dims[0] = load.layout.dims[0] / all_rows * rows;
    load.layout = load.layout.collapsed();
  }
  for (ir::FusedReduction& reduction : program.reductions) {
    reduction.split.outer = reduction.split.outer / all_rows * rows;
  }
  return program;
}

// From one row to the next, for each argument.
std::vector<int64_t> row_steps(const ir::FusedProgram& program, int64_t rows) {
  auto width_of = [&program](size_t value) {
    size_t loads = program.loads.size();
    return static_cast<int64_t>(
        dtype_size(value < loads ? program.loads[value].dtype : program.steps[value - loads].dtype));
  };
  std::vector<int64_t> steps;
  for (const ir::FusedLoad& load : program.loads) {
    steps.push_back(load.layout.dims[0] / rows * load.layout.strides[0] * width_of(steps.size()));
  }
  for (const ir::FusedStore& store : program.stores) {
    steps.push_back(program.size / rows * width_of(store.value));
  }
  for (const ir::FusedReduction& reduction : program.reductions) {
    steps.push_back(reduction.split.outer / rows * reduction.split.inner * width_of(reduction.value));
  }
  return steps;
}

class RowBlocksKernel final : public Kernel {
 public:
  RowBlocksKernel(int64_t rows, const std::vector<RowPart>& parts) : rows_(rows) {
    int64_t longest_row = 1;
    for (const RowPart& part : parts) {
      longest_row = std::max(longest_row, part.program.size / rows);
    }
    block_rows_ = std::clamp<int64_t>(kBlockSize / longest_row, 1, rows);
    std::map<int, int64_t> block_offsets;
    int next_argument = 0;
    for (const RowPart& part : parts) {
      Stage& stage = stages_.emplace_back(Stage{.first_place = places_.size()});
      stage.whole_block = make_fused(for_some_rows(part.program, rows, block_rows_));
      if (rows % block_rows_ != 0) {
        stage.last_block = make_fused(for_some_rows(part.program, rows, rows % block_rows_));
      }
      std::vector<int64_t> steps = row_steps(part.program, rows);
      for (size_t i = 0; i < steps.size(); ++i) {
        if (part.block_values[i] < 0) {
          places_.push_back({next_argument++, steps[i]});
          continue;
        }
        auto [entry, is_new] = block_offsets.try_emplace(part.block_values[i], block_bytes_);
        block_bytes_ += is_new ? (steps[i] * block_rows_ / kCacheLineBytes + 1) * kCacheLineBytes : 0;
        places_.push_back({-1, entry->second});
      }
    }
  }

  void run(Arguments arguments) const override {
    parallel_for((rows_ + block_rows_ - 1) / block_rows_, 1, [&](int64_t begin, int64_t end) {
      Scratch scratch(block_bytes_ + static_cast<int64_t>(places_.size() * sizeof(void*)));
      auto* block_values = scratch.as<std::byte>();
      auto** pointers = reinterpret_cast<void**>(block_values + block_bytes_);
      for (int64_t row = begin * block_rows_; row < end * block_rows_; row += block_rows_) {
        for (size_t i = 0; i < places_.size(); ++i) {
          auto [argument, bytes] = places_[i];
          pointers[i] =
              argument < 0 ? block_values + bytes : static_cast<std::byte*>(arguments[argument]) + row * bytes;
        }
        for (const Stage& stage : stages_) {
          (row + block_rows_ <= rows_ ? stage.whole_block : stage.last_block)->run(pointers + stage.first_place);
        }
      }
    });
  }

 private:
  struct Place {
    int argument;   // -1 for a value of the block.
    int64_t bytes;  // An argument's step from row to row, or that value's offset.
  };
  struct Stage {
    size_t first_place;
    std::unique_ptr<Kernel> whole_block;
    std::unique_ptr<Kernel> last_block;
  };

  int64_t rows_;
  int64_t block_rows_;
  int64_t block_bytes_ = 0;
  std::vector<Place> places_;
  std::vector<Stage> stages_;
};

}  // namespace

std::unique_ptr<Kernel> make_row_blocks(int64_t rows, const std::vector<RowPart>& parts) {
  return std::make_unique<RowBlocksKernel>(rows, parts);
}

}  // namespace graphmill::cpu
