#include "runtime/specialization.h"

#include <algorithm>

#include "runtime/recording.h"

namespace graphmill {
namespace {

// Enough for the lengths of sentences. Each holds its kernels and small constants, but no arena.
constexpr size_t kMostSpecializations = 256;
// After this many new shapes without one that came back, small programs are no longer worth optimising.
constexpr int kMissesBeforeCheapRoute = 32;
// Simplifying and fusing cost about as much per instruction as a pass over this many elements saves.
constexpr int64_t kElementsWorthOptimizing = 4096;

std::string key_of(const compile::Segment& segment, std::span<const Tensor> inputs) {
  std::string key;
  for (size_t i = 0; i < inputs.size(); ++i) {
    append_key(key, inputs[i] ? inputs[i].rank() : -1);
    if (!inputs[i]) {
      continue;
    }
    for (int64_t extent : inputs[i].dims()) {
      append_key(key, extent);
    }
    if (segment.inputs[i].is_keyed) {
      key.append(static_cast<const char*>(inputs[i].data()), inputs[i].byte_size());
    }
  }
  return key;
}

bool is_small(const ir::Program& program) {
  return std::all_of(program.instructions.begin(), program.instructions.end(), [](const ir::Instruction& instruction) {
    return instruction.operands.empty() || instruction.size() < kElementsWorthOptimizing;
  });
}

}  // namespace

Specialization::Specialization(const compile::Segment& segment, std::span<const Tensor> inputs,
                               compile::Executable executable)
    : executable(std::move(executable)) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Tensor& input = inputs[i];
    if (!input) {
      examples_.emplace_back();
    } else {
      examples_.push_back(segment.inputs[i].is_keyed ? input.clone()
                                                     : Tensor::borrowing(input.dtype(), input.dims(), nullptr));
    }
  }
}

bool Specialization::matches(std::span<const Tensor* const> inputs) const {
  return std::equal(inputs.begin(), inputs.end(), examples_.begin(), [](const Tensor* given, const Tensor& example) {
    const Tensor& input = *given;
    if (!input || !example) {
      return !input && !example;
    }
    return example.data() == nullptr ? input.dims() == example.dims() : input.has_same_bytes(example);
  });
}

SpecializationCache::SpecializationCache() : cache_(kMostSpecializations) {}

std::shared_ptr<const Specialization> SpecializationCache::get(const compile::Plan& plan,
                                                               const compile::Segment& segment,
                                                               std::span<const Tensor> inputs, SessionState& session,
                                                               CompileOptions options) {
  std::string key = key_of(segment, inputs);
  if (std::shared_ptr<const Specialization> known = cache_.find(key)) {
    misses_in_a_row_ = 0;
    return known;
  }
  std::shared_ptr<const Specialization> made;
  record_compiling([&] { made = make(plan, segment, inputs, session, options); });
  cache_.insert(std::move(key), made);
  return made;
}

std::shared_ptr<const Specialization> SpecializationCache::make(const compile::Plan& plan,
                                                                const compile::Segment& segment,
                                                                std::span<const Tensor> inputs, SessionState& session,
                                                                CompileOptions options) {
  ir::Program program = compile::lower(plan, segment, inputs, session, options.watcher);
  bool takes_cheap_route = ++misses_in_a_row_ > kMissesBeforeCheapRoute && is_small(program);
  try {
    return std::make_shared<const Specialization>(
        segment, inputs,
        compile::Executable(std::move(program), options.optimize && !takes_cheap_route, options.device));
  } catch (Error& error) {  // A kernel refused a constant while it was folded.
    throw compile::explain_failure(std::move(error), plan, segment, inputs, session);
  }
}

}  // namespace graphmill
