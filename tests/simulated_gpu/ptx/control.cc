// Jumps, calls and barriers.
#include <cuda.h>

#include <cstring>

#include "driver/refusal.h"
#include "ptx/statement.h"
#include "ptx/thread.h"

namespace simulated_gpu::ptx {

const Instruction* jump(const Instruction& in, Thread& /*thread*/) { return &in + in.immediate; }

const Instruction* skip_if(const Instruction& in, Thread& thread) {
  return &in + (thread.get<bool>(in.slots[0]) ? in.immediate : 1);
}

const Instruction* skip_unless(const Instruction& in, Thread& thread) {
  return &in + (thread.get<bool>(in.slots[0]) ? 1 : in.immediate);
}

const Instruction* call(const Instruction& in, Thread& thread) {
  require(std::ranges::count(thread.calls, &in) == 0, CUDA_ERROR_LAUNCH_FAILED, "recursion is not simulated");
  thread.calls.push_back(&in);
  return &in + in.immediate;
}

const Instruction* leave(const Instruction& /*in*/, Thread& thread) {
  if (thread.calls.empty()) {
    return nullptr;
  }
  const Instruction* caller = thread.calls.back();
  thread.calls.pop_back();
  return caller + 1;
}

const Instruction* copy_parameter(const Instruction& in, Thread& thread) {
  const Variable& to = thread.program->variables[in.slots[0]];
  const Variable& from = thread.program->variables[in.slots[1]];
  std::memcpy(thread.bytes_of[to.owner] + to.offset, thread.bytes_of[from.owner] + from.offset,
              std::min(to.size, from.size));
  return &in + 1;
}

Handler decode_control(Statement& statement) {
  if (statement.opcode == "ret") {
    return leave;
  }
  if (statement.opcode == "trap") {
    return [](const Instruction&, Thread&) -> const Instruction* { refuse(CUDA_ERROR_LAUNCH_FAILED, "a trap"); };
  }
  if (statement.opcode == "bar" && statement.take("sync") && statement.operand_widths.size() == 1) {
    return [](const Instruction& in, Thread& thread) -> const Instruction* {
      thread.barrier = &in;
      return nullptr;
    };
  }
  return nullptr;
}

}  // namespace simulated_gpu::ptx
