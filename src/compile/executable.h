// A compiled program: its code, and the tensors that go in and come out. Threads may share it.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "compile/code.h"

namespace graphmill::compile {

// The memory that one thread needs to run executables, kept from run to run.
struct Workspace {
  std::byte* arena_of(size_t bytes, Device* device = nullptr);

  Buffer arena;
  Buffer device_arena;
  std::vector<void*> arguments;
};

class Executable {
 public:
  using Inputs = std::span<const Tensor* const>;
  using Outputs = std::span<Tensor* const>;

  // A `listing`, if asked for, shows the program and its kernels.
  Executable(ir::Program program, bool optimize, Device* device = nullptr, std::string* listing = nullptr);

  // The inputs that it touches must be on its device, where it also makes its outputs.
  // An output that arrives holding an exclusive tensor of the right shape is reused. One that overwrites an input is
  // left empty. A kernel's Error has its origin set. `may_stop` is called before each long kernel.
  // `kept` starts empty, and must be emptied again before an invariant input changes.
  void run(Inputs inputs, Outputs outputs, Workspace& workspace, Buffer& kept, FunctionRef<void()> may_stop) const;

  // The two halves of a run, for a loop whose tensors stay where they are.
  void bind(Inputs inputs, Outputs outputs, std::byte* arena, Buffer& kept, std::vector<void*>& arguments) const;
  void call_kernels(cpu::Arguments arguments, FunctionRef<void()> may_stop) const {
    code_.call_kernels(arguments, may_stop);
  }

  Device* device() const { return device_; }
  // Those whose elements its kernels read or write.
  const std::vector<size_t>& touched_inputs() const { return touched_inputs_; }
  const std::vector<HeldTensor>& largest() const { return code_.largest; }
  const std::vector<Result>& results() const { return code_.results; }
  const std::vector<Call>& calls() const { return code_.calls; }
  bool has_micro_batches() const { return code_.has_micro_batches; }
  bool is_kept_on_one_thread() const { return code_.is_kept_on_one_thread; }
  size_t arena_bytes() const { return code_.arena_bytes; }

 private:
  void prepare_outputs(Outputs outputs) const;
  void launch(Workspace& workspace) const;
  void finish_outputs(Inputs inputs, Outputs outputs) const;

  Device* device_;
  Code code_;
  std::vector<size_t> touched_inputs_;
};

}  // namespace graphmill::compile
