#include "kernels/cpu/native/vectorize.h"

#include <hwy/base.h>

#include <algorithm>
#include <limits>
#include <numbers>

#include "kernels/cpu/native/traced_lanes.h"

namespace graphmill::cpu::native {
namespace {

#include "kernels/cpu/fused/formulas-inl.h"

using ir::Opcode;

constexpr int kUnsupported = -1;

thread_local std::vector<VectorInstruction>* traced = nullptr;

int all_ones() { return trace(VectorOp::kConstant, {}, ~uint64_t{0}); }
int inverted(int bits) { return trace(VectorOp::kXor, {bits, all_ones()}); }
int integer(uint64_t number) { return trace(VectorOp::kConstant, {}, number); }

template <class T>
int float_step(Opcode opcode, TracedFloats a, TracedFloats b) {
  using Math = Formulas<TracedLanes<T>>;
  auto rounded = [a](Rounding how) { return trace(VectorOp::kRound, {a.id}, static_cast<uint64_t>(how)); };
  auto or_nan_of_b = [b](TracedFloats x) { return Or(x, {compare(b, b, Comparison::kNotEqual).id}).id; };
  switch (opcode) {
    case Opcode::kAdd: return (a + b).id;
    case Opcode::kSub: return (a - b).id;
    case Opcode::kMul: return (a * b).id;
    case Opcode::kDiv: return (a / b).id;
    case Opcode::kMin: return or_nan_of_b(Math::lesser(b, a));
    case Opcode::kMax: return or_nan_of_b(Math::greater(b, a));
    case Opcode::kNeg: return Math::negative(a).id;
    case Opcode::kAbs: return Math::magnitude_of(a).id;
    case Opcode::kSign:
      return IfThenElseZero(Math::all(0) < Math::magnitude_of(a), Or(Math::sign_bit_of(a), Math::all(1))).id;
    case Opcode::kSqrt: return Math::sqrt(a).id;
    case Opcode::kRsqrt: return Math::rsqrt(a).id;
    case Opcode::kExp: return Math::exp(a).id;
    case Opcode::kExpm1: return Math::expm1(a).id;
    case Opcode::kLog: return Math::log(a).id;
    case Opcode::kLog1p: return Math::log1p(a).id;
    case Opcode::kTanh: return Math::tanh(a).id;
    case Opcode::kSigmoid: return Math::sigmoid(a).id;
    case Opcode::kErf: return Math::kIsSingle ? Formulas<TracedLanes<float>>::single_erf(a).id : kUnsupported;
    case Opcode::kFloor: return rounded(Rounding::kDown);
    case Opcode::kCeil: return rounded(Rounding::kUp);
    case Opcode::kRound: return rounded(Rounding::kToEven);
    case Opcode::kEqual: return (a == b).id;
    case Opcode::kNotEqual: return compare(a, b, Comparison::kNotEqual).id;
    case Opcode::kLess: return (a < b).id;
    case Opcode::kLessEqual: return (a <= b).id;
    default: return kUnsupported;
  }
}

int integer_step(Opcode opcode, DType dtype, int a, int b) {
  auto greater = [](int x, int y) { return trace(VectorOp::kIntGreater, {x, y}); };
  auto larger = [&](int x, int y) { return trace(VectorOp::kSelect, {greater(x, y), x, y}); };
  switch (opcode) {
    case Opcode::kAdd: return trace(VectorOp::kIntAdd, {a, b});
    case Opcode::kSub: return trace(VectorOp::kIntSub, {a, b});
    case Opcode::kNeg: return trace(VectorOp::kIntSub, {integer(0), a});
    case Opcode::kMin: return trace(VectorOp::kSelect, {greater(a, b), b, a});
    case Opcode::kMax: return larger(a, b);
    case Opcode::kLess: return greater(b, a);
    case Opcode::kLessEqual: return inverted(greater(a, b));
    case Opcode::kShiftRight:
      return dtype == DType::kInt32 ? trace(VectorOp::kIntShiftRight, {a, larger(b, integer(0))}) : kUnsupported;
    default: return kUnsupported;
  }
}

// For integers and bools alike.
int bitwise_step(Opcode opcode, int a, int b) {
  switch (opcode) {
    case Opcode::kNot: return inverted(a);
    case Opcode::kAnd: return trace(VectorOp::kAnd, {a, b});
    case Opcode::kOr: return trace(VectorOp::kOr, {a, b});
    case Opcode::kXor: return trace(VectorOp::kXor, {a, b});
    case Opcode::kEqual: return trace(VectorOp::kIntEqual, {a, b});
    case Opcode::kNotEqual: return inverted(trace(VectorOp::kIntEqual, {a, b}));
    default: return kUnsupported;
  }
}

int cast_step(DType from, DType to, int x) {
  if (from == DType::kBool) {
    int one = to == DType::kFloat32   ? TracedLanes<float>::all(1).id
              : to == DType::kFloat64 ? TracedLanes<double>::all(1).id
                                      : integer(1);
    return to == DType::kBool ? x : trace(VectorOp::kAnd, {x, one});
  }
  if (to == DType::kBool) {
    return is_floating(from) ? compare({x}, {integer(0)}, Comparison::kNotEqual).id
                             : bitwise_step(Opcode::kNotEqual, x, integer(0));
  }
  return from == DType::kInt32 && to == DType::kFloat32 ? trace(VectorOp::kIntToFloat, {x}) : kUnsupported;
}

class Vectorizer {
 public:
  Vectorizer(const ir::FusedProgram& program, const std::vector<LoopBuffer>& inputs)
      : program_(program), inputs_(program.loads.size() + program.steps.size()), ids_(inputs_.size(), kUnsupported) {
    for (const LoopBuffer& input : inputs) {
      inputs_[input.value] = &input;
    }
    traced = &result_.instructions;
  }

  std::optional<VectorProgram> vectorize(const std::vector<LoopBuffer>& outputs) && {
    // Each value is made just before the first store that needs it, which keeps few registers in use.
    for (const LoopBuffer& output : outputs) {
      int id = id_of(output.value);
      if (output.overwrites >= 0 && inputs_[output.overwrites] != nullptr) {
        id_of(output.overwrites);
      }
      if (!is_supported_) {
        return std::nullopt;
      }
      trace(dtype_of(output.value) == DType::kBool ? VectorOp::kStoreBool : VectorOp::kStore, {id}, output.pointer);
    }
    return result_.lane_bytes == 0 ? std::nullopt : std::optional(std::move(result_));
  }

 private:
  int load_count() const { return static_cast<int>(program_.loads.size()); }
  DType dtype_of(int value) const {
    return value < load_count() ? program_.loads[value].dtype : program_.steps[value - load_count()].dtype;
  }

  bool fits_lanes(DType dtype) {
    if (dtype == DType::kBool) {
      return true;
    }
    auto bytes = static_cast<int>(dtype_size(dtype));
    if (result_.lane_bytes == 0) {
      result_.lane_bytes = bytes;
    }
    return (dtype == DType::kFloat32 || dtype == DType::kFloat64 || is_index(dtype)) && bytes == result_.lane_bytes;
  }

  int id_of(int value) {
    if (ids_[value] == kUnsupported && is_supported_) {
      if (fits_lanes(dtype_of(value))) {
        ids_[value] = inputs_[value] != nullptr ? read(*inputs_[value]) : compute(program_.steps[value - load_count()]);
      }
      is_supported_ = ids_[value] != kUnsupported;
    }
    return ids_[value];
  }

  int read(const LoopBuffer& input) const {
    if (dtype_of(input.value) == DType::kBool) {
      return trace(input.is_splat ? VectorOp::kSplatBool : VectorOp::kLoadBool, {}, input.pointer);
    }
    return trace(input.is_splat ? VectorOp::kSplat : VectorOp::kLoad, {}, input.pointer);
  }

  int compute(const ir::FusedStep& step) {
    std::array<int, 3> x = {};
    int count = ir::operand_count(step.opcode);
    // Steps before loads, and the longest chain first: a load then waits in no register.
    std::array<int, 3> order = {0, 1, 2};
    std::stable_sort(order.begin(), order.begin() + count,
                     [&](int i, int j) { return step.operands[i] > step.operands[j]; });
    for (int i = 0; i < count; ++i) {
      x[order[i]] = id_of(step.operands[order[i]]);
    }
    DType dtype = dtype_of(step.operands[0]);
    if (!is_supported_) {
      return kUnsupported;
    }
    if (step.opcode == Opcode::kSelect) {
      return trace(VectorOp::kSelect, {x[0], x[1], x[2]});
    }
    if (step.opcode == Opcode::kCast) {
      return cast_step(dtype, step.dtype, x[0]);
    }
    if (is_floating(dtype)) {
      return (dtype == DType::kFloat32 ? float_step<float> : float_step<double>)(step.opcode, {x[0]}, {x[1]});
    }
    int id = bitwise_step(step.opcode, x[0], x[1]);
    return id == kUnsupported && is_index(dtype) ? integer_step(step.opcode, dtype, x[0], x[1]) : id;
  }

  const ir::FusedProgram& program_;
  std::vector<const LoopBuffer*> inputs_;  // By value.
  std::vector<int> ids_;
  VectorProgram result_;
  bool is_supported_ = true;
};

}  // namespace

int trace(VectorOp op, std::initializer_list<int> operands, uint64_t immediate) {
  VectorInstruction instruction{.op = op, .immediate = immediate};
  std::ranges::copy(operands, instruction.operands.begin());
  auto twin = op == VectorOp::kConstant ? std::ranges::find(*traced, instruction) : traced->end();
  if (twin != traced->end()) {
    return static_cast<int>(twin - traced->begin());
  }
  traced->push_back(instruction);
  return static_cast<int>(traced->size()) - 1;
}

std::optional<VectorProgram> vectorize(const ir::FusedProgram& program, const std::vector<LoopBuffer>& inputs,
                                       const std::vector<LoopBuffer>& outputs) {
  return Vectorizer(program, inputs).vectorize(outputs);
}

}  // namespace graphmill::cpu::native
