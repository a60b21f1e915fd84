// Integer arithmetic and operations on bits.
#include "ptx/statement.h"
#include "ptx/thread.h"

namespace simulated_gpu::ptx {
namespace {

using Bits = uint64_t;
using Wide = unsigned __int128;

template <class T>
constexpr uint32_t kWidth = sizeof(T) * 8;

template <class T>
using Unsigned = std::make_unsigned_t<T>;

template <class T>
Bits high_product(T a, T b) {
  return static_cast<Wide>(a) * static_cast<Wide>(b) >> kWidth<T>;
}

template <class T>
Bits low_product(T a, T b) {
  return static_cast<Bits>(a) * static_cast<Bits>(b);
}

template <class Function>
Handler typed(const Statement& statement, Function /*function*/) {
  return with_integer(statement.type, []<class T>(T) { return pure<T>(Function{}); });
}

// For a function that reads operands of mixed types. It gets a value of the statement's, and all operands as bits.
template <class Function>
Handler mixed(const Statement& statement, Function /*function*/) {
  return with_integer(statement.type, []<class T>(T) -> Handler {
    return [](const Instruction& in, Thread& thread) {
      const auto bits = [&](int position) { return thread.get<Bits>(in.slots[position]); };
      thread.set(in.slots[0], Function{}(thread.get<T>(in.slots[1]), bits));
      return &in + 1;
    };
  });
}

enum class Term { kAdd, kSubtract, kLowProduct, kHighProduct };
constexpr int64_t kCarryIn = 1;
constexpr int64_t kCarryOut = 2;

// The links of a carry chain. In a subtraction the flag is a borrow.
template <class T, Term kTerm>
const Instruction* chain(const Instruction& in, Thread& thread) {
  const auto widened = [](auto x) { return static_cast<Wide>(static_cast<Unsigned<T>>(x)); };
  const T a = thread.get<T>(in.slots[1]);
  const T b = thread.get<T>(in.slots[2]);
  const Wide carry = (in.immediate & kCarryIn) != 0 && thread.get<bool>(kCarry);
  Wide sum = 0;
  if constexpr (kTerm == Term::kAdd) {
    sum = widened(a) + widened(b) + carry;
  } else if constexpr (kTerm == Term::kSubtract) {
    sum = widened(a) - widened(b) - carry;
  } else {
    const Bits product = kTerm == Term::kLowProduct ? low_product(a, b) : high_product(a, b);
    sum = widened(product) + widened(thread.get<T>(in.slots[3])) + carry;
  }
  thread.set(in.slots[0], static_cast<Bits>(sum));
  if ((in.immediate & kCarryOut) != 0) {
    thread.set(kCarry, (sum >> kWidth<T>) != 0);
  }
  return &in + 1;
}

Handler decode_chain(Statement& statement) {
  const std::string_view opcode = statement.opcode;
  const bool carry_in = opcode == "addc" || opcode == "subc" || opcode == "madc";
  const bool carry_out = statement.take("cc");
  if (!carry_in && !carry_out) {
    return nullptr;
  }
  statement.instruction.immediate = (carry_in ? kCarryIn : 0) | (carry_out ? kCarryOut : 0);
  return with_integer(statement.type, [&]<class T>(T) -> Handler {
    if (opcode.starts_with("mad")) {
      return statement.take("lo") ? chain<T, Term::kLowProduct>
                                  : (statement.take("hi") ? chain<T, Term::kHighProduct> : nullptr);
    }
    return opcode.starts_with("add") ? chain<T, Term::kAdd> : chain<T, Term::kSubtract>;
  });
}

Handler decode_product(Statement& statement) {
  const bool adds = statement.opcode == "mad";
  // The low bits of the full product serve both.
  if (statement.take("lo") || statement.take("wide")) {
    return adds ? mixed(statement, []<class T>(T a, auto bits) { return low_product<T>(a, bits(2)) + bits(3); })
                : typed(statement, [](auto a, auto b) { return low_product(a, b); });
  }
  if (statement.take("hi")) {
    return adds ? mixed(statement, []<class T>(T a, auto bits) { return high_product<T>(a, bits(2)) + bits(3); })
                : typed(statement, [](auto a, auto b) { return high_product(a, b); });
  }
  return nullptr;
}

// A GPU does not trap on division by zero or on overflow. The first gives an unspecified value.
template <class T>
Bits quotient(T a, T b) {
  if (b == 0) {
    return ~Bits{0};
  }
  return std::is_signed_v<T> && b == static_cast<T>(-1) ? -static_cast<Bits>(a) : static_cast<Bits>(a / b);
}

Handler decode_arithmetic(Statement& statement) {
  const std::string_view opcode = statement.opcode;
  if (opcode == "add") {
    return pure<Bits>([](Bits a, Bits b) { return a + b; });
  }
  if (opcode == "sub") {
    return pure<Bits>([](Bits a, Bits b) { return a - b; });
  }
  if (opcode == "neg") {
    return pure<Bits>([](Bits a) { return -a; });
  }
  if (opcode == "mul" || opcode == "mad") {
    return decode_product(statement);
  }
  if (opcode == "div") {
    return typed(statement, [](auto a, auto b) { return quotient(a, b); });
  }
  if (opcode == "rem") {
    return typed(statement, [](auto a, auto b) { return b == 0 ? ~Bits{0} : a - quotient(a, b) * b; });
  }
  if (opcode == "abs") {
    return typed(statement, [](auto a) { return a > 0 ? static_cast<Bits>(a) : -static_cast<Bits>(a); });
  }
  if (opcode == "min") {
    return typed(statement, [](auto a, auto b) { return std::min(a, b); });
  }
  if (opcode == "max") {
    return typed(statement, [](auto a, auto b) { return std::max(a, b); });
  }
  return nullptr;
}

// Shifts by the width or more leave only the fill.
template <class T>
Bits shifted_right(T a, uint32_t count) {
  if (count >= kWidth<T>) {
    return std::is_signed_v<T> ? a >> (kWidth<T> - 1) : 0;
  }
  return a >> count;
}

Bits shifted_left(Bits a, uint32_t count) { return count >= 64 ? 0 : a << count; }

Bits low_mask(uint32_t length) { return shifted_left(1, length) - 1; }

Bits joined(uint32_t low, uint32_t high) { return Bits{high} << 32 | low; }

template <class T>
Bits extract_field(T a, uint8_t position, uint8_t length) {
  const Bits field = shifted_right(a, position) & low_mask(length);
  const bool negative = std::is_signed_v<T> && length > 0 && (shifted_right(a, position + length - 1) & 1) != 0;
  return negative ? field | ~low_mask(length) : field;
}

Bits insert_field(Bits field, Bits into, uint8_t position, uint8_t length) {
  const Bits mask = shifted_left(low_mask(length), position);
  return (into & ~mask) | (shifted_left(field, position) & mask);
}

// Each nibble of the selector picks a byte, or with its top bit that byte's sign.
uint32_t permute_bytes(uint32_t low, uint32_t high, uint32_t selector) {
  uint32_t result = 0;
  for (int i = 0; i < 4; ++i, selector >>= 4) {
    const uint32_t byte = joined(low, high) >> (selector % 8 * 8) & 0xFF;
    result |= ((selector & 8) != 0 ? (byte >> 7) * 0xFF : byte) << (i * 8);
  }
  return result;
}

Handler decode_shift(Statement& statement) {
  const std::string_view opcode = statement.opcode;
  if (opcode == "shl") {
    return pure<Bits>([](Bits a, Bits count) { return shifted_left(a, count); });
  }
  if (opcode == "shr") {
    return mixed(statement, [](auto a, auto bits) { return shifted_right(a, bits(2)); });
  }
  if (opcode == "shf" && statement.take("wrap")) {
    if (statement.take("l")) {
      return pure<uint32_t>([](Bits low, Bits high, Bits count) { return joined(low, high) << count % 32 >> 32; });
    }
    statement.take("r");
    return pure<uint32_t>([](Bits low, Bits high, Bits count) { return joined(low, high) >> count % 32; });
  }
  if (opcode == "bfe") {
    return mixed(statement, [](auto a, auto bits) { return extract_field(a, bits(2), bits(3)); });
  }
  if (opcode == "bfi") {
    return mixed(statement, [](auto a, auto bits) { return insert_field(a, bits(2), bits(3), bits(4)); });
  }
  if (opcode == "prmt") {
    return pure<uint32_t>([](uint32_t a, uint32_t b, uint32_t selector) { return permute_bytes(a, b, selector); });
  }
  return nullptr;
}

Handler decode_logic(Statement& statement) {
  const std::string_view opcode = statement.opcode;
  if (opcode == "and") {
    return pure<Bits>([](Bits a, Bits b) { return a & b; });
  }
  if (opcode == "or") {
    return pure<Bits>([](Bits a, Bits b) { return a | b; });
  }
  if (opcode == "xor") {
    return pure<Bits>([](Bits a, Bits b) { return a ^ b; });
  }
  if (opcode == "not") {
    return pure<Bits>([](Bits a) { return ~a; });
  }
  if (opcode == "clz") {
    return typed(statement, []<class T>(T a) { return std::countl_zero(static_cast<Unsigned<T>>(a)); });
  }
  if (opcode == "popc") {
    return typed(statement, []<class T>(T a) { return std::popcount(static_cast<Unsigned<T>>(a)); });
  }
  return nullptr;
}

}  // namespace

Handler decode_integer(Statement& statement) {
  if (statement.type.is_float()) {
    return nullptr;
  }
  for (const auto decode : {decode_chain, decode_arithmetic, decode_shift, decode_logic}) {
    if (const Handler handler = decode(statement)) {
      return handler;
    }
  }
  return nullptr;
}

}  // namespace simulated_gpu::ptx
