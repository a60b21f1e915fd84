#include "compile/executable.h"

#include <cstring>

#include "base/parallel.h"
#include "compile/passes.h"

namespace graphmill::compile {

Executable::Executable(ir::Program program, bool optimize, std::string* listing) {
  remove_dead_code(program);
  if (optimize) {
    simplify(program);
  }
  legalize(program);
  if (optimize) {
    recompute_cheap_maps(program);
    form_micro_batches(program, thread_count());
  }
  delay_writes(program);
  code_ = generate_code(program, optimize, listing);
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
    code_.forget_kept(kept.data());
  }
  if (arguments.size() < code_.addresses.size()) {
    arguments.resize(code_.addresses.size());
  }
  auto start_of = [&](const Address& address) {
    return address.kind == Home::Kind::kInput ? inputs[address.index]->data() : outputs[address.index]->data();
  };
  code_.bind(start_of, arena, kept.data(), arguments.data());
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
