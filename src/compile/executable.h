// A compiled program: a flat list of kernel calls on planned addresses. It is immutable, so threads may share it.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/function_ref.h"
#include "compile/memory.h"
#include "kernels/cpu/kernel.h"

namespace graphmill::compile {

// The memory that one thread needs to run executables, kept from run to run.
struct Workspace {
  std::byte* arena_of(size_t bytes);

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
  bool is_long;  // Long enough that a run should look for a reason to stop before it.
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
  size_t kept_bytes = 0;             // What kernels keep from one iteration of a loop to the next,
  std::vector<size_t> kept_offsets;  // and where each one's part starts.
};

Code emit(const ir::Program& program, const std::vector<Group>& groups, const RowRuns& runs, const MemoryPlan& memory);

class Executable {
 public:
  using Inputs = std::span<const Tensor* const>;
  using Outputs = std::span<Tensor* const>;

  // A `listing`, if asked for, shows the program and its kernels.
  Executable(ir::Program program, bool optimize, std::string* listing = nullptr);

  // An output that arrives holding an exclusive tensor of the right shape is reused. One that overwrites an input is
  // left empty. A kernel's Error has its origin set. `may_stop` is called before each long kernel.
  // `kept` starts empty, and must be emptied again before an invariant input changes.
  void run(Inputs inputs, Outputs outputs, Workspace& workspace, Buffer& kept, FunctionRef<void()> may_stop) const;

  // The two halves of a run, for a loop whose tensors stay where they are.
  void bind(Inputs inputs, Outputs outputs, std::byte* arena, Buffer& kept, std::vector<void*>& arguments) const;
  void call_kernels(cpu::Arguments arguments, FunctionRef<void()> may_stop) const;

  const std::vector<Result>& results() const { return code_.results; }
  const std::vector<Call>& calls() const { return code_.calls; }
  size_t arena_bytes() const { return code_.arena_bytes; }

 private:
  void prepare_outputs(Outputs outputs) const;
  void finish_outputs(Inputs inputs, Outputs outputs) const;

  Code code_;
};

}  // namespace graphmill::compile
