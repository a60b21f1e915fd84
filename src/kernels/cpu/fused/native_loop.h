// All the steps of a fused program as one generated loop, which takes the place of a tile's micro-kernels.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "ir/fused_program.h"
#include "kernels/cpu/native/machine_code.h"
#include "kernels/cpu/native/vectorize.h"

namespace graphmill::cpu::fused {

// The length of the rows by which the loop can walk broadcasts and slices where they lie, or 0 if it has none.
int64_t row_length_of(const ir::FusedProgram& program);
bool is_read_by_rows(const ir::Layout& layout, int64_t row_length);

class NativeLoop {
 public:
  // How the pointer in a slot moves, in bytes.
  struct Walk {
    int64_t column_step = 0;
    int64_t row_step = 0;
    bool follows_tile = true;  // Otherwise it points at position 0.
  };

  // A buffer's pointer is the number of its slot. `walks` has one for each slot.
  static std::optional<NativeLoop> make(const ir::FusedProgram& program, const std::vector<native::LoopBuffer>& inputs,
                                        const std::vector<native::LoopBuffer>& outputs, int64_t row_length,
                                        std::vector<Walk> walks);

  void run(void* const* slots, int64_t position, int64_t count) const {
    if (row_length_ == 0) {
      call(slots, count, 1, nullptr);
    } else {
      run_by_rows(slots, position, count);
    }
  }

 private:
#ifdef __clang__
  [[clang::no_sanitize("function")]]  // UBSan would look for a signature in the bytes before the generated code.
#endif
  void
  call(void* const* pointers, int64_t columns, int64_t rows, const int64_t* row_steps) const {
    function_(pointers, columns, rows, row_steps);
  }

  void run_by_rows(void* const* slots, int64_t position, int64_t count) const;

  std::shared_ptr<const native::MachineCode> code_;
  native::LoopFunction function_ = nullptr;
  int64_t row_length_ = 0;
  std::vector<Walk> walks_;
  std::vector<int64_t> row_steps_;
};

}  // namespace graphmill::cpu::fused
