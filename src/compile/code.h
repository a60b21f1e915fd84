// A flat list of kernel calls on planned addresses. It is immutable, so threads may share it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/function_ref.h"
#include "compile/kernel_timer.h"
#include "compile/memory.h"
#include "kernels/cpu/kernel.h"

namespace graphmill {
class KernelMaker;
namespace cpu {
class RepeatedMap;
}
namespace cuda {
class Gpu;
class Sequence;
}  // namespace cuda
}  // namespace graphmill

namespace graphmill::compile {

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
  // In a loop, for a kernel that is only a fused program: that, and if it can be had, a form that repeats it.
  std::shared_ptr<const ir::FusedProgram> map;
  std::shared_ptr<const cpu::RepeatedMap> repeated_map;
  uint32_t first_share = 0;
  uint32_t share_count = 0;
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

// For the message when memory runs out.
struct HeldTensor {
  int origin;
  DType dtype;
  Dims dims;
};

struct Code {
  // Fills in a pointer for each address. `start_of` finds the buffer of an input or an output.
  template <class StartOf>
  void bind(const StartOf& start_of, std::byte* arena, std::byte* kept, void** arguments) const {
    for (const Address& address : addresses) {
      void* start = arena;
      switch (address.kind) {
        case Home::Kind::kConstant: start = constants[address.index].data(); break;
        case Home::Kind::kInput:
        case Home::Kind::kOutput: start = start_of(address); break;
        case Home::Kind::kKept: start = kept; break;
        default: break;
      }
      *arguments++ = static_cast<std::byte*>(start) + address.offset;
    }
  }
  // Makes the kernels fill their kept memory afresh.
  void forget_kept(std::byte* kept) const;
  // A kernel's Error has its origin set. `may_stop` is called before each long kernel.
  void call_kernels(cpu::Arguments arguments, FunctionRef<void()> may_stop) const;

  std::vector<Call> calls;
  std::vector<Share> shares;
  std::vector<Address> addresses;
  std::vector<Tensor> constants;
  std::vector<Result> results;
  size_t arena_bytes = 0;
  size_t kept_bytes = 0;             // What kernels keep from one iteration of a loop to the next,
  std::vector<size_t> kept_offsets;  // and where each one's part starts.
  bool has_micro_batches = false;
  bool is_kept_on_one_thread = false;  // Though some of its kernels would take more if they could.

  // Only on a GPU.
  std::shared_ptr<cuda::Sequence> sequence;
  size_t scratch_offset = 0;  // The kernels' scratch memory is the end of the arena.
  std::vector<HeldTensor> largest;
};

Code emit(const ir::Program& program, const std::vector<Group>& groups, const RowRuns& runs, const MemoryPlan& memory,
          KernelMaker& maker);
std::string list_kernels(const ir::Program& program, const std::vector<Group>& groups, const MemoryPlan& memory);

// Fuses a legal program, plans its memory and emits it. A `listing`, if asked for, shows the program and its kernels.
Code generate_code(const ir::Program& program, bool optimize, std::string* listing = nullptr);
Code generate_gpu_code(ir::Program program, bool optimize, cuda::Gpu& gpu, std::string* listing);

}  // namespace graphmill::compile
