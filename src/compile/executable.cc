#include "compile/executable.h"

#include <cstring>

#include "compile/passes.h"
#include "kernels/cpu/keeping_kernel.h"

namespace graphmill::compile {
namespace {

std::string list_kernels(const ir::Program& program, const std::vector<Group>& groups, const MemoryPlan& memory) {
  std::string listing = to_string(program);
  for (const Group& group : groups) {
    listing += "kernel";
    for (int member : group) {
      listing += text(" ", primitive_name(program.instructions[member].primitive), "%", member);
      listing += memory.homes[member].kind == Home::Kind::kInput ? "(in place)" : "";
    }
    listing += '\n';
  }
  return listing + text("arena ", memory.arena_bytes, " bytes\n");
}

}  // namespace

Executable::Executable(ir::Program program, bool optimize, std::string* listing) {
  remove_dead_code(program);
  if (optimize) {
    simplify(program);
  }
  legalize(program);
  delay_writes(program);
  std::vector<Group> groups = optimize ? fuse(program) : leave_unfused(program);
  RowRuns runs = optimize ? join_row_runs(program, groups) : RowRuns();
  MemoryPlan memory = plan_memory(program, groups, runs);
  code_ = emit(program, groups, runs, memory);
  if (listing != nullptr) {
    *listing = list_kernels(program, groups, memory);
  }
}

std::byte* Workspace::arena_of(size_t bytes) {
  if (arena.size() < bytes) {
    arena = Buffer();  // The old one goes first, so that both are never held at once.
    arena = Buffer(bytes);
  }
  return arena.data();
}

void Executable::prepare_outputs(Outputs outputs) const {
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Result& result = code_.results[i];
    Tensor& output = *outputs[i];
    if (result.kind == Result::Kind::kFresh &&
        !(output && output.is_exclusive() && output.dims() == result.dims && !is_boxed(result.dtype))) {
      output = Tensor(result.dtype, result.dims);
    }
  }
}

void Executable::bind(Inputs inputs, Outputs outputs, std::byte* arena, Buffer& kept,
                      std::vector<void*>& arguments) const {
  if (kept.size() < code_.kept_bytes) {
    kept = Buffer(code_.kept_bytes);
    for (size_t offset : code_.kept_offsets) {
      std::memset(kept.data() + offset, 0, cpu::kKeptHeaderBytes);
    }
  }
  if (arguments.size() < code_.addresses.size()) {
    arguments.resize(code_.addresses.size());
  }
  void** argument = arguments.data();
  for (const Address& address : code_.addresses) {
    void* base = arena;
    switch (address.kind) {
      case Home::Kind::kConstant: base = code_.constants[address.index].data(); break;
      case Home::Kind::kInput: base = inputs[address.index]->data(); break;
      case Home::Kind::kOutput: base = outputs[address.index]->data(); break;
      case Home::Kind::kKept: base = kept.data(); break;
      default: break;
    }
    *argument++ = static_cast<std::byte*>(base) + address.offset;
  }
}

void Executable::call_kernels(cpu::Arguments arguments, FunctionRef<void()> may_stop) const {
  for (const Call& call : code_.calls) {
    if (call.is_long) {
      may_stop();
    }
    try {
      call.kernel->run(arguments + call.first_address);
    } catch (Error& error) {
      error.origin = error.origin == kNoOrigin ? call.origin : error.origin;
      throw;
    }
  }
}

void Executable::finish_outputs(Inputs inputs, Outputs outputs) const {
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Result& result = code_.results[i];
    const Tensor* shared = nullptr;
    switch (result.kind) {
      case Result::Kind::kFresh:
        if (is_boxed(result.dtype)) {
          outputs[i]->retain_boxes();
        }
        continue;
      case Result::Kind::kInput: shared = result.is_in_place ? nullptr : inputs[result.index]; break;
      case Result::Kind::kConstant: shared = &code_.constants[result.index]; break;
      case Result::Kind::kOtherOutput: shared = outputs[result.index]; break;
      case Result::Kind::kAbsent: break;
    }
    if (shared == nullptr) {
      *outputs[i] = Tensor();
    } else {
      *outputs[i] = shared->dims() == result.dims ? *shared : shared->reshaped(result.dims);
    }
  }
}

void Executable::run(Inputs inputs, Outputs outputs, Workspace& workspace, Buffer& kept,
                     FunctionRef<void()> may_stop) const {
  prepare_outputs(outputs);
  bind(inputs, outputs, workspace.arena_of(code_.arena_bytes), kept, workspace.arguments);
  try {
    call_kernels(workspace.arguments.data(), may_stop);
  } catch (...) {
    // Boxes that kernels have written so far were never retained, so they must not be released.
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (code_.results[i].kind == Result::Kind::kFresh && is_boxed(outputs[i]->dtype())) {
        std::memset(outputs[i]->data(), 0, outputs[i]->byte_size());
      }
    }
    throw;
  }
  finish_outputs(inputs, outputs);
}

}  // namespace graphmill::compile
