// Floating arithmetic and all comparisons. Most .approx instructions are more exact here than on a GPU.
#include "ptx/statement.h"
#include "ptx/thread.h"

namespace simulated_gpu::ptx {
namespace {

template <class Function>
Handler arithmetic(Statement& statement, Function /*function*/) {
  statement.take_rounding();
  statement.instruction.flush = statement.take("ftz");
  statement.instruction.saturate = statement.take("sat");
  return with_float(statement.type, []<class T>(T) -> Handler {
    return [](const Instruction& in, Thread& thread) {
      const auto read = [&](int position) { return operand<T>(in, thread, position); };
      set_rounded<T>(in, thread, [&] { return apply_to_operands<T, Function>(read); });
      return &in + 1;
    };
  });
}

// A NaN loses to a number, and -0 is less than +0.
template <class T>
T minimum(T a, T b) {
  return std::isnan(b) || a < b || (a == b && std::signbit(a)) ? a : b;
}

// The first guesses for double precision see and give only the upper word.
double upper_word(double x) {
  return std::isnan(x) ? x : std::bit_cast<double>(std::bit_cast<uint64_t>(flushed(x)) >> 32 << 32);
}

Handler decode_approximation(Statement& statement) {
  const std::string_view opcode = statement.opcode;
  const bool coarse = statement.type.bits == 64 && statement.take("ftz");
  if (opcode == "rcp") {
    return coarse ? pure<double>([](double a) { return upper_word(1 / upper_word(a)); })
                  : arithmetic(statement, [](auto a) { return 1 / a; });
  }
  if (opcode == "rsqrt") {
    return coarse ? pure<double>([](double a) { return upper_word(1 / std::sqrt(upper_word(a))); })
                  : arithmetic(statement, [](double a) { return 1 / std::sqrt(a); });
  }
  if (opcode == "div") {
    return arithmetic(statement, [](auto a, auto b) { return a * flushed(1 / b); });
  }
  if (opcode == "sqrt") {
    return arithmetic(statement, [](auto a) { return std::sqrt(a); });
  }
  if (opcode == "ex2") {
    return arithmetic(statement, [](auto a) { return std::exp2(a); });
  }
  if (opcode == "lg2") {
    return arithmetic(statement, [](auto a) { return std::log2(a); });
  }
  return nullptr;
}

enum Outcome : int { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };

struct Relation {
  std::string_view name;
  int outcomes;
};

constexpr Relation kRelations[] = {
    {"eq", kEqual},
    {"ne", kLess | kGreater},
    {"lt", kLess},
    {"le", kLess | kEqual},
    {"gt", kGreater},
    {"ge", kGreater | kEqual},
    {"equ", kUnordered | kEqual},
    {"neu", kUnordered | kLess | kGreater},
    {"ltu", kUnordered | kLess},
    {"leu", kUnordered | kLess | kEqual},
    {"gtu", kUnordered | kGreater},
    {"geu", kUnordered | kGreater | kEqual},
    {"num", kLess | kEqual | kGreater},
    {"nan", kUnordered},
};

template <class T>
const Instruction* compare(const Instruction& in, Thread& thread) {
  const T a = operand<T>(in, thread, 1);
  const T b = operand<T>(in, thread, 2);
  const int outcome = (a < b ? kLess : 0) | (a == b ? kEqual : 0) | (a > b ? kGreater : 0);
  thread.set(in.slots[0], (in.immediate & (outcome == 0 ? kUnordered : outcome)) != 0);
  return &in + 1;
}

}  // namespace

Handler decode_comparison(Statement& statement) {
  if (statement.opcode != "setp") {
    return nullptr;
  }
  statement.instruction.flush = statement.take("ftz");
  for (const Relation& relation : kRelations) {
    if (statement.take(relation.name)) {
      statement.instruction.immediate = relation.outcomes;
      const auto choose = []<class T>(T) -> Handler { return compare<T>; };
      return statement.type.is_float() ? with_float(statement.type, choose) : with_integer(statement.type, choose);
    }
  }
  return nullptr;
}

Handler decode_floating(Statement& statement) {
  const std::string_view opcode = statement.opcode;
  if (!statement.type.is_float()) {
    return nullptr;
  }
  if (statement.take("approx")) {
    return decode_approximation(statement);
  }
  if (opcode == "add") {
    return arithmetic(statement, [](auto a, auto b) { return a + b; });
  }
  if (opcode == "sub") {
    return arithmetic(statement, [](auto a, auto b) { return a - b; });
  }
  if (opcode == "mul") {
    return arithmetic(statement, [](auto a, auto b) { return a * b; });
  }
  if (opcode == "fma") {
    return arithmetic(statement, [](auto a, auto b, auto c) { return std::fma(a, b, c); });
  }
  if (opcode == "div") {
    statement.take("full");
    return arithmetic(statement, [](auto a, auto b) { return a / b; });
  }
  if (opcode == "rcp") {
    return arithmetic(statement, [](auto a) { return 1 / a; });
  }
  if (opcode == "sqrt") {
    return arithmetic(statement, [](auto a) { return std::sqrt(a); });
  }
  if (opcode == "neg") {
    return arithmetic(statement, [](auto a) { return -a; });
  }
  if (opcode == "abs") {
    return arithmetic(statement, [](auto a) { return std::abs(a); });
  }
  if (opcode == "min") {
    return arithmetic(statement, [](auto a, auto b) { return minimum(a, b); });
  }
  if (opcode == "max") {
    return arithmetic(statement, [](auto a, auto b) { return -minimum(-a, -b); });
  }
  if (opcode == "copysign") {
    // The sign comes first, unlike C's.
    return with_float(statement.type,
                      []<class T>(T) { return pure<T>([](T sign, T x) { return std::copysign(x, sign); }); });
  }
  return nullptr;
}

}  // namespace simulated_gpu::ptx
