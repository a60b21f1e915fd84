#include "kernels/cpu/fused/passes.h"

#include <algorithm>
#include <span>

namespace graphmill::cpu::fused {
namespace {

using ir::FusedStep;
using ir::Opcode;

std::span<const int> operands_of(const FusedStep& step) {
  return {step.operands.data(), static_cast<size_t>(ir::operand_count(step.opcode))};
}

// kMin and kMax do not quite: between 0 and -0 they choose by position.
bool commutes(Opcode opcode) {
  constexpr std::array kCommuting = {Opcode::kAdd, Opcode::kMul,   Opcode::kAnd,     Opcode::kOr,
                                     Opcode::kXor, Opcode::kEqual, Opcode::kNotEqual};
  return std::find(kCommuting.begin(), kCommuting.end(), opcode) != kCommuting.end();
}

class PassChooser {
 public:
  PassChooser(const ir::FusedProgram& program, const std::vector<ValueTraits>& values)
      : program_(program), values_(values), load_count_(static_cast<int>(program.loads.size())), uses_(values.size()) {
    for (const FusedStep& step : program.steps) {
      for (int operand : operands_of(step)) {
        ++uses_[operand];
      }
    }
    for (const ir::FusedStore& store : program.stores) {
      ++uses_[store.value];
    }
    for (const ir::FusedReduction& reduction : program.reductions) {
      ++uses_[reduction.value];
    }
  }

  std::vector<Pass> choose() && {
    passes_.reserve(program_.steps.size());
    for (int value = load_count_; value < static_cast<int>(values_.size()); ++value) {
      Pass pass = single_pass(value);
      if (pass.operand_count == 2 && !values_[value].is_uniform && !absorb_operand(pass, 0)) {
        absorb_operand(pass, 1);
      }
      passes_.push_back(pass);
    }
    std::erase_if(passes_, [](const Pass& pass) { return pass.kernel == nullptr; });
    return std::move(passes_);
  }

 private:
  const FusedStep& step_of(int value) const { return program_.steps[value - load_count_]; }

  Splat splat_of(const Pass& binary) const {
    if (values_[binary.operands[0]].is_uniform) {
      return Splat::kFirst;
    }
    return values_[binary.operands[1]].is_uniform ? Splat::kSecond : Splat::kNone;
  }

  Pass single_pass(int value) const {
    const FusedStep& step = step_of(value);
    MapSignature signature{step.opcode, values_[operands_of(step).back()].dtype, step.dtype};
    Pass pass{.operands = step.operands,
              .operand_count = ir::operand_count(step.opcode),
              .result = value,
              .takes_splats = values_[value].is_uniform,
              .origin = step.origin,
              .cost = map_cost(signature)};
    if (pass.operand_count == 2 && !values_[value].is_uniform && splat_of(pass) != Splat::kNone) {
      if (splat_of(pass) == Splat::kFirst && commutes(step.opcode)) {
        std::swap(pass.operands[0], pass.operands[1]);
      }
      pass.kernel = map_kernel({signature.opcode, signature.operand, signature.result, splat_of(pass)});
      pass.takes_splats = pass.kernel != nullptr;
    }
    if (pass.kernel == nullptr) {
      pass.kernel = map_kernel(signature);
    }
    return pass;
  }

  // Cheap steps are bound by their stores, so two in one pass take hardly longer than one.
  bool absorb_operand(Pass& pass, int side) {
    int operand = pass.operands[side];
    if (operand < load_count_ || uses_[operand] != 1 || values_[operand].is_uniform) {
      return false;
    }
    Pass& first = passes_[operand - load_count_];
    if (first.operand_count != 2) {
      return false;
    }
    int other = pass.operands[1 - side];
    MapKernel kernel = pair_kernel({.dtype = values_[operand].dtype,
                                    .first = step_of(operand).opcode,
                                    .first_splat = splat_of(first),
                                    .second = step_of(pass.result).opcode,
                                    .c_is_left = side == 1,
                                    .c_is_splat = values_[other].is_uniform});
    if (kernel == nullptr) {
      return false;
    }
    pass.kernel = kernel;
    pass.operands = {first.operands[0], first.operands[1], other};
    pass.operand_count = 3;
    pass.takes_splats = true;
    first.kernel = nullptr;
    return true;
  }

  const ir::FusedProgram& program_;
  const std::vector<ValueTraits>& values_;
  int load_count_;
  std::vector<int> uses_;
  std::vector<Pass> passes_;  // One for each step so far. Those that a later one absorbed have no kernel.
};

}  // namespace

std::vector<ValueTraits> value_traits(const ir::FusedProgram& program) {
  std::vector<ValueTraits> values;
  values.reserve(program.loads.size() + program.steps.size());
  for (const ir::FusedLoad& load : program.loads) {
    values.push_back({load.dtype, program.size > 1 && load.layout.is_splat()});
  }
  for (const FusedStep& step : program.steps) {
    std::span<const int> operands = operands_of(step);
    bool is_uniform =
        std::all_of(operands.begin(), operands.end(), [&](int value) { return values[value].is_uniform; });
    values.push_back({step.dtype, is_uniform});
  }
  return values;
}

std::vector<Pass> choose_passes(const ir::FusedProgram& program, const std::vector<ValueTraits>& values) {
  return PassChooser(program, values).choose();
}

}  // namespace graphmill::cpu::fused
