// A fused program that updates its state in place, applied many times over. Each vector of the state goes through all
// the repetitions in registers, so memory is passed over once.
#pragma once

#include <memory>
#include <mutex>

#include "kernels/cpu/kernel.h"
#include "kernels/cpu/native/machine_code.h"

namespace graphmill::cpu {

class RepeatedMap {
 public:
  // Null unless each store overwrites a load, and the loads are dense or splats.
  static std::unique_ptr<const RepeatedMap> of(std::shared_ptr<const ir::FusedProgram> program);

  explicit RepeatedMap(std::shared_ptr<const ir::FusedProgram> program) : program_(std::move(program)) {}

  // The first call generates the code, which most loops never ask for.
  bool can_run() const;
  // With the arguments of the program's own kernel.
  void run(Arguments arguments, int64_t times) const;

 private:
  std::shared_ptr<const ir::FusedProgram> program_;
  mutable std::once_flag is_generated_;
  mutable std::shared_ptr<const native::MachineCode> code_;
};

}  // namespace graphmill::cpu
