#include "runtime/counted_loop.h"

#include <algorithm>

#include "kernels/cpu/fused/repeated_map.h"

namespace graphmill {
namespace {

// Fewer would not repay generating the code.
constexpr int64_t kLeastIterations = 16;
// Steps times positions: a few milliseconds.
constexpr int64_t kWorkBetweenStops = 50'000'000;
constexpr int64_t kLeastPositions = 64;  // Fewer take no less time.

const ir::FusedProgram& program_of(const BoundCall& bound) { return *bound.call->map; }

bool is_scalar_step(const ir::FusedProgram& program, ir::Opcode opcode) {
  return program.size == 1 && program.loads.size() == 2 && program.steps.size() == 1 &&
         program.steps[0].opcode == opcode && is_index(program.loads[0].dtype);
}

int64_t integer_at(const void* address, DType dtype) {
  return dtype == DType::kInt32 ? *static_cast<const int32_t*>(address) : *static_cast<const int64_t*>(address);
}

// Whether the call changes the element at an address.
bool writes(const BoundCall& bound, const void* address) {
  const ir::FusedProgram& program = program_of(bound);
  return std::ranges::any_of(program.stores, [&](const ir::FusedStore& store) {
    auto offset = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(bound.arguments[store.overwrites]);
    return offset < program.size * dtype_size(program.loads[store.overwrites].dtype);
  });
}

const BoundCall* writer_of(std::span<const BoundCall> body, const void* address) {
  auto writer = std::ranges::find_if(body, [address](const BoundCall& bound) { return writes(bound, address); });
  return writer == body.end() ? nullptr : &*writer;
}

// Whether each call reads only its own state and what no call changes. A load lies within one buffer.
bool are_independent(std::span<const BoundCall> body) {
  return std::ranges::all_of(body, [body](const BoundCall& bound) {
    const ir::FusedProgram& program = program_of(bound);
    for (int load = 0; load < std::ssize(program.loads); ++load) {
      bool is_state = std::ranges::count(program.stores, load, &ir::FusedStore::overwrites) > 0;
      auto changes_load = [&](const BoundCall& other) { return writes(other, bound.arguments[load]); };
      if (std::ranges::count_if(body, changes_load) != (is_state ? 1 : 0)) {
        return false;
      }
    }
    return true;
  });
}

// For `while (counter < limit) counter += step`. 0 for any other loop.
int64_t iterations_left(const BoundCall& test, std::span<const BoundCall> body) {
  const ir::FusedStep& less = program_of(test).steps[0];
  const void* counter = test.arguments[less.operands[0]];
  const void* limit = test.arguments[less.operands[1]];
  const BoundCall* increment = writer_of(body, counter);
  if (increment == nullptr || writer_of(body, limit) != nullptr ||
      !is_scalar_step(program_of(*increment), ir::Opcode::kAdd) || program_of(*increment).stores.size() != 1) {
    return 0;
  }
  DType dtype = program_of(test).loads[0].dtype;
  int64_t step = integer_at(increment->arguments[1 - program_of(*increment).stores[0].overwrites], dtype);
  int64_t distance = 0;
  if (step <= 0 || __builtin_sub_overflow(integer_at(limit, dtype), integer_at(counter, dtype), &distance)) {
    return 0;
  }
  return distance / step;  // A last, partial step is left to the caller, since it may wrap round.
}

}  // namespace

void run_if_counted(std::span<const BoundCall> condition, const void* predicate, std::span<const BoundCall> body,
                    FunctionRef<void()> may_stop) {
  auto repeats = [](const BoundCall& bound) { return bound.call->repeated_map != nullptr; };
  if (condition.size() != 1 || !condition[0].call->map ||
      !is_scalar_step(program_of(condition[0]), ir::Opcode::kLess) || condition[0].arguments[2] != predicate ||
      !std::ranges::all_of(body, repeats) || !are_independent(body)) {
    return;
  }
  int64_t left = iterations_left(condition[0], body);
  auto can_run = [](const BoundCall& bound) { return bound.call->repeated_map->can_run(); };
  if (left < kLeastIterations || !std::ranges::all_of(body, can_run)) {
    return;
  }
  int64_t work = 0;
  for (const BoundCall& bound : body) {
    work += std::max(program_of(bound).size, kLeastPositions) * std::ssize(program_of(bound).steps);
  }
  while (left > 0) {
    int64_t times = std::min(left, std::max(kWorkBetweenStops / work, kLeastIterations));
    for (const BoundCall& bound : body) {
      bound.call->repeated_map->run(bound.arguments, times);
    }
    left -= times;
    may_stop();
  }
}

}  // namespace graphmill
