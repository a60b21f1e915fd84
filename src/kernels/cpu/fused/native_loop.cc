#include "kernels/cpu/fused/native_loop.h"

#include <algorithm>
#include <array>

#include "kernels/cpu/instruction_sets.h"

namespace graphmill::cpu::fused {
namespace {

constexpr size_t kMostSlots = 128;
// Other rows are mostly tail, and are better gathered into whole vectors.
constexpr int64_t kShortestWholeRow = 32;
constexpr int64_t kShortestRaggedRow = 200;
constexpr int64_t kShortestMaskedRow = 48;

}  // namespace

bool is_read_by_rows(const ir::Layout& layout, int64_t row_length) {
  return layout.rank() == 2 && layout.dims[1] == row_length && (layout.strides[1] == 0 || layout.strides[1] == 1);
}

int64_t row_length_of(const ir::FusedProgram& program) {
  int64_t vector_bytes = generated_vector_bytes();
  for (const ir::FusedLoad& load : program.loads) {
    int64_t length = load.layout.rank() == 2 ? load.layout.dims[1] : 0;
    bool has_no_tail = length >= kShortestWholeRow && length % (vector_bytes / 4) == 0;
    bool is_long = length >= (vector_bytes == 64 ? kShortestMaskedRow : kShortestRaggedRow);
    if ((has_no_tail || is_long) && is_read_by_rows(load.layout, length)) {
      return length;
    }
  }
  return 0;
}

std::optional<NativeLoop> NativeLoop::make(const ir::FusedProgram& program,
                                           const std::vector<native::LoopBuffer>& inputs,
                                           const std::vector<native::LoopBuffer>& outputs, int64_t row_length,
                                           std::vector<Walk> walks) {
  std::optional<native::VectorProgram> body = native::vectorize(program, inputs, outputs);
  if (!body || walks.size() > kMostSlots) {
    return std::nullopt;
  }
  body->row_pointers = row_length == 0 ? 0 : static_cast<int>(walks.size());
  NativeLoop loop;
  loop.code_ = native::MachineCode::of(*body);
  if (!loop.code_) {
    return std::nullopt;
  }
  loop.function_ = loop.code_->function;
  loop.row_length_ = row_length;
  for (const Walk& walk : walks) {
    loop.row_steps_.push_back(walk.row_step);
  }
  loop.walks_ = std::move(walks);
  return loop;
}

void NativeLoop::run_by_rows(void* const* slots, int64_t position, int64_t count) const {
  std::array<void*, kMostSlots> pointers;
  int64_t row = position / row_length_;
  int64_t column = position % row_length_;
  for (int64_t done = 0; done < count; column = 0) {
    for (size_t slot = 0; slot < walks_.size(); ++slot) {
      auto [column_step, row_step, follows_tile] = walks_[slot];
      int64_t offset = follows_tile ? done * column_step : row * row_step + column * column_step;
      pointers[slot] = static_cast<std::byte*>(slots[slot]) + offset;
    }
    int64_t columns = std::min(row_length_ - column, count - done);
    int64_t rows = columns == row_length_ ? (count - done) / row_length_ : 1;
    call(pointers.data(), columns, rows, row_steps_.data());
    done += rows * columns;
    row += rows;
  }
}

}  // namespace graphmill::cpu::fused
