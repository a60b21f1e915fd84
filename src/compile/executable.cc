#include "compile/executable.h"

#include <cstring>

#include "base/parallel.h"
#include "compile/passes.h"
#include "kernels/cuda/sequence.h"

namespace graphmill::compile {
namespace {

constexpr size_t kCudnnAlignment = 16;  // Its algorithm is chosen before it sees an address.

}  // namespace

Executable::Executable(ir::Program program, bool optimize, Device* device, std::string* listing) : device_(device) {
  remove_dead_code(program);
  if (optimize) {
    simplify(program);
  }
  if (device != nullptr) {
    spare_output_copies(program);
  }
  legalize(program, device != nullptr ? kCudnnAlignment : 1);
  if (optimize) {
    recompute_cheap_maps(program);
  }
  if (optimize && device == nullptr) {
    form_micro_batches(program, thread_count());
  }
  delay_writes(program);
  std::vector<bool> is_touched(program.input_count);
  code_ = device == nullptr ? generate_code(program, optimize, listing)
                            : generate_gpu_code(std::move(program), optimize, cuda::Gpu::of(*device), listing);
  for (const Address& address : code_.addresses) {
    if (address.kind == Home::Kind::kInput && !is_touched[address.index]) {
      is_touched[address.index] = true;
      touched_inputs_.push_back(address.index);
    }
  }
}

std::byte* Workspace::arena_of(size_t bytes, Device* device) {
  Buffer& buffer = device == nullptr ? arena : device_arena;
  if (buffer.size() < bytes) {
    buffer = Buffer();  // The old one goes first, so that both are never held at once.
    buffer = Buffer(bytes, device);
  }
  return buffer.data();
}

void Executable::prepare_outputs(Outputs outputs) const {
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Result& result = code_.results[i];
    Tensor& output = *outputs[i];
    if (result.kind == Result::Kind::kFresh && !(output && output.is_exclusive() && output.dims() == result.dims &&
                                                 output.device() == device_ && !is_boxed(result.dtype))) {
      output = Tensor(result.dtype, result.dims, device_);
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

void Executable::launch(Workspace& workspace) const {
  if (code_.calls.empty()) {
    return;
  }
  std::span arguments(workspace.arguments.data(), code_.addresses.size());
  code_.sequence->run(arguments, workspace.device_arena.data() + code_.scratch_offset,
                      KernelTimer::current() != nullptr, [&] { call_kernels(arguments.data(), [] {}); });
}

void Executable::run(Inputs inputs, Outputs outputs, Workspace& workspace, Buffer& kept,
                     FunctionRef<void()> may_stop) const {
  prepare_outputs(outputs);
  bind(inputs, outputs, workspace.arena_of(code_.arena_bytes, device_), kept, workspace.arguments);
  try {
    device_ == nullptr ? call_kernels(workspace.arguments.data(), may_stop) : launch(workspace);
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
