// Code for a GPU. Its products have no epilogues and its rows no runs, since both serve a core's cache.
#include <algorithm>
#include <unordered_map>

#include "compile/access.h"
#include "compile/code.h"
#include "compile/evaluate.h"
#include "compile/passes.h"
#include "kernels/cuda/sequence.h"
#include "kernels/kernel_maker.h"

namespace graphmill::compile {
namespace {

constexpr size_t kLargestListed = 8;
constexpr size_t kScratchAlignment = 256;

std::vector<HeldTensor> largest_in(const ir::Program& program, const MemoryPlan& memory) {
  std::vector<HeldTensor> held;
  for (size_t id = 0; id < program.instructions.size(); ++id) {
    const ir::Instruction& value = program.instructions[id];
    Home::Kind home = memory.homes[id].kind;
    if (value.as<ir::View>() == nullptr && home != Home::Kind::kRegister && home != Home::Kind::kInput) {
      held.push_back({value.origin, value.dtype, value.dims});
    }
  }
  std::ranges::stable_sort(held, std::greater(), [](const HeldTensor& one) { return byte_count(one.dtype, one.dims); });
  held.resize(std::min(held.size(), kLargestListed));
  return held;
}

// A result that is a constant keeps the host's copy, where shapes and branches will want it.
void upload_constants(Code& code) {
  std::unordered_map<size_t, size_t> copies;
  for (Address& address : code.addresses) {
    if (address.kind != Home::Kind::kConstant) {
      continue;
    }
    auto [copy, is_new] = copies.try_emplace(address.index, code.constants.size());
    if (is_new) {
      code.constants.push_back(code.sequence->add_constant(code.constants[address.index]));
    }
    address.index = copy->second;
  }
}

}  // namespace

void spare_output_copies(ir::Program& program) {
  constexpr int64_t kLongestShape = 256;
  for (ir::ProgramOutput& output : program.outputs) {
    output.owns_elements = false;
    if (output.value < 0 || output.overwrites >= 0) {
      continue;
    }
    const ir::Instruction& value = program.instructions[output.value];
    bool is_constant = program.instructions[source_of(program, output.value)].as<ir::Constant>() != nullptr;
    if (is_constant && value.as<ir::View>() != nullptr && !is_inexact(value.dtype) && value.size() <= kLongestShape) {
      evaluate(program, {output.value});
    }
  }
}

Code generate_gpu_code(ir::Program program, bool optimize, cuda::Gpu& gpu, std::string* listing) {
  program.repeats = false;  // Nothing is packed for later iterations.
  program.invariant_inputs.clear();
  std::vector<Group> groups =
      optimize ? fuse(program, {.has_epilogues = false, .mixes_splits = false}) : leave_unfused(program);
  MemoryPlan memory = plan_memory(program, groups, {});
  if (listing != nullptr) {
    *listing = list_kernels(program, groups, memory);
  }
  cuda::Gpu::Turn turn(gpu);
  auto sequence = std::make_shared<cuda::Sequence>(gpu);
  Code code = emit(program, groups, {}, memory, *cuda::kernel_maker(*sequence));
  sequence->finish();
  for (Call& call : code.calls) {
    call.is_long = false;  // A launch returns at once.
  }
  code.scratch_offset = (code.arena_bytes + kScratchAlignment - 1) / kScratchAlignment * kScratchAlignment;
  code.arena_bytes = code.scratch_offset + sequence->scratch_bytes();
  code.sequence = std::move(sequence);
  code.largest = largest_in(program, memory);
  upload_constants(code);
  return code;
}

}  // namespace graphmill::compile
