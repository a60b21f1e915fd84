// A compiled program: a flat list of kernel calls on planned addresses. It is immutable, so threads may share it.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "compile/memory.h"
#include "kernels/cpu/kernel.h"

namespace graphmill::compile {

// The memory that one thread needs to run executables, kept from run to run.
struct Workspace {
  Buffer arena;
  std::vector<void*> arguments;
};

struct Address {
  Home::Kind kind;
  size_t index;   // Of the input, output or constant.
  size_t offset;  // In bytes.
};

struct Call {
  std::unique_ptr<cpu::Kernel> kernel;
  size_t first_address;
  int origin;
};

// How the tensor of an output comes about.
struct Result {
  enum class Kind : uint8_t { kAbsent, kFresh, kInput, kConstant, kOtherOutput };

  Kind kind = Kind::kAbsent;
  size_t index = 0;  // Of the input, constant or output whose elements it shares.
  DType dtype = DType::kInvalid;
  Dims dims;
  bool is_in_place = false;  // It overwrote its input.
};

struct Code {
  std::vector<Call> calls;
  std::vector<Address> addresses;
  std::vector<Tensor> constants;
  std::vector<Result> results;
  size_t arena_bytes = 0;
};

Code emit(const ir::Program& program, const std::vector<Group>& groups, const MemoryPlan& memory);

class Executable {
 public:
  // A `listing`, if asked for, shows the program and its kernels.
  Executable(ir::Program program, bool optimize, std::string* listing = nullptr);

  // An output that arrives holding an exclusive tensor of the right shape is reused. One that overwrites an input is
  // left empty. A kernel's Error has its origin set.
  void run(std::span<const Tensor> inputs, std::span<Tensor> outputs, Workspace& workspace) const;

  const std::vector<Result>& results() const { return code_.results; }

 private:
  void prepare_outputs(std::span<Tensor> outputs) const;
  void bind(std::span<const Tensor> inputs, std::span<Tensor> outputs, Workspace& workspace) const;
  void call_kernels(cpu::Arguments arguments) const;
  void finish_outputs(std::span<const Tensor> inputs, std::span<Tensor> outputs) const;

  Code code_;
};

}  // namespace graphmill::compile
