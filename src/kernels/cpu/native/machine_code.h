// Generated loops, ready to call. Programs of the same form share one.
#pragma once

#include <memory>

#include "kernels/cpu/native/assemble.h"

namespace graphmill::cpu::native {

class MachineCode {
 public:
  // For the instruction set in use. Null if that has no generator, or the system lets no new code run.
  static std::shared_ptr<const MachineCode> of(const VectorProgram& program);

  MachineCode(void* pages, size_t bytes, LoopFunction function) : function(function), pages_(pages), bytes_(bytes) {}
  MachineCode(const MachineCode&) = delete;
  MachineCode& operator=(const MachineCode&) = delete;
  ~MachineCode();

  const LoopFunction function;

 private:
  void* pages_;
  size_t bytes_;
};

}  // namespace graphmill::cpu::native
