#include "compile/fences.h"

#include <algorithm>
#include <span>

#include "base/sanitizers.h"
#include "compile/access.h"
#include "kernels/cpu/kernel_of.h"

namespace graphmill::compile {
namespace {

constexpr size_t kFenceBytes = 256;

// Offsets in the arena.
struct Extent {
  size_t begin;
  size_t end;
};

class Fences {
 public:
  Fences(std::byte* arena, size_t arena_bytes, std::span<const Extent> values) : arena_(arena) {
    for (auto [begin, end] : values) {
      fenced_.push_back({begin - std::min(begin, kFenceBytes), std::min(end + kFenceBytes, arena_bytes)});
      poison(arena + fenced_.back().begin, arena + fenced_.back().end);
    }
    open(values);
  }
  Fences(const Fences&) = delete;
  Fences& operator=(const Fences&) = delete;
  ~Fences() { open(fenced_); }

 private:
  void open(std::span<const Extent> extents) const {
    for (auto [begin, end] : extents) {
      unpoison(arena_ + begin, arena_ + end);
    }
  }

  std::byte* arena_;
  std::vector<Extent> fenced_;
};

std::vector<Extent> values_in_arena(const ir::Program& program, const Group& group, const MemoryPlan& memory) {
  std::vector<Extent> values;
  auto add = [&](int id) {
    if (const Home& home = memory.homes[id]; home.kind == Home::Kind::kArena) {
      const ir::Instruction& source = program.instructions[source_of(program, id)];
      values.push_back({home.position, home.position + byte_count(source.dtype, source.dims)});
    }
  };
  for (int member : group) {
    add(member);
    std::ranges::for_each(program.instructions[member].operands, add);
  }
  return values;
}

}  // namespace

void fence_calls(Code& code, size_t first_call, const ir::Program& program, const Group& group,
                 const MemoryPlan& memory) {
  std::vector<Extent> values = values_in_arena(program, group, memory);
  for (size_t number = first_call; number < code.calls.size(); ++number) {
    Call& call = code.calls[number];
    size_t end = number + 1 < code.calls.size() ? code.calls[number + 1].first_address : code.addresses.size();
    auto addresses = std::span(code.addresses).first(end).subspan(call.first_address);
    // A kernel is not told where the arena starts, but any argument that lies in it gives that away.
    auto anchor = std::ranges::find(addresses, Home::Kind::kArena, &Address::kind);
    if (anchor == addresses.end()) {
      continue;
    }
    call.kernel =
        cpu::kernel_of([kernel = std::move(call.kernel), values, arena_bytes = memory.arena_bytes,
                        argument = anchor - addresses.begin(), offset = anchor->offset](cpu::Arguments arguments) {
          Fences fences(static_cast<std::byte*>(arguments[argument]) - offset, arena_bytes, values);
          kernel->run(arguments);
        });
  }
}

}  // namespace graphmill::compile
