#include "compile/code.h"

#include <cstring>
#include <optional>

#include "base/parallel.h"
#include "compile/access.h"
#include "kernels/cpu/keeping_kernel.h"
#include "kernels/kernel_maker.h"

namespace graphmill::compile {
namespace {

// A kernel of a few microseconds gains from a second core only if its data is there already. Unless some kernel is
// long enough to settle where the data lies, every one would wait for the other core's cache.
bool is_quicker_on_one_thread(const ir::Program& program, const std::vector<Group>& groups) {
  constexpr double kLeastSharedWork = 1.5e6;  // In multiply-adds: about 25 microseconds.
  constexpr double kNeverSharedWork = 1e4;
  double longest = 0;
  for (const Group& group : groups) {
    double work = 0;
    for (int member : group) {
      work += work_of(program, member);
    }
    longest = std::max(longest, work);
  }
  return longest > kNeverSharedWork && longest < kLeastSharedWork && thread_count() > 1;
}

template <class Action>
void for_each_call(const Code& code, FunctionRef<void()> may_stop, Action action) {
  std::optional<ComputeScope> one_thread;
  if (code.is_kept_on_one_thread) {
    one_thread.emplace(1);
  }
  for (const Call& call : code.calls) {
    if (call.is_long) {
      may_stop();
    }
    try {
      action(call);
    } catch (Error& error) {
      error.origin = error.origin == kNoOrigin ? call.origin : error.origin;
      throw;
    }
  }
}

// Inlined, it would take registers from the calls that are not timed.
[[gnu::noinline]] void call_and_time(const Code& code, cpu::Arguments arguments, FunctionRef<void()> may_stop) {
  KernelTimer* timer = KernelTimer::current();
  for_each_call(code, may_stop, [&](const Call& call) {
    int64_t start = timer != nullptr ? KernelTimer::now() : 0;
    call.kernel->run(arguments + call.first_address);
    if (timer != nullptr) {
      timer->end_call(start, std::span(code.shares).subspan(call.first_share, call.share_count));
    }
  });
}

}  // namespace

void Code::forget_kept(std::byte* kept) const {
  for (size_t offset : kept_offsets) {
    std::memset(kept + offset, 0, cpu::kKeptHeaderBytes);
  }
}

void Code::call_kernels(cpu::Arguments arguments, FunctionRef<void()> may_stop) const {
  if (KernelTimer::has_been_used()) [[unlikely]] {
    call_and_time(*this, arguments, may_stop);
  } else {
    for_each_call(*this, may_stop, [&](const Call& call) { call.kernel->run(arguments + call.first_address); });
  }
}

std::string list_kernels(const ir::Program& program, const std::vector<Group>& groups, const MemoryPlan& memory) {
  std::string listing = to_string(program);
  for (const Group& group : groups) {
    listing += "kernel";
    for (int member : group) {
      listing += text(" ", primitive_name(program.instructions[member].primitive), "%", member);
      listing += memory.homes[member].kind == Home::Kind::kInput ? "(in place)" : "";
    }
    listing += '\n';
    if (const auto* batches = program.instructions[group[0]].as<ir::MicroBatches>()) {
      std::string body;
      ComputeScope one_thread(1);
      generate_code(batches->plan->bodies[0], /*optimize=*/true, &body);
      listing += text("micro-batch\n", body, "end of micro-batch\n");
    }
  }
  return listing + text("arena ", memory.arena_bytes, " bytes\n");
}

Code generate_code(const ir::Program& program, bool optimize, std::string* listing) {
  std::vector<Group> groups = optimize ? fuse(program) : leave_unfused(program);
  RowRuns runs = optimize ? join_row_runs(program, groups) : RowRuns();
  MemoryPlan memory = plan_memory(program, groups, runs);
  if (listing != nullptr) {
    *listing = list_kernels(program, groups, memory);
  }
  if (!is_quicker_on_one_thread(program, groups)) {
    return emit(program, groups, runs, memory, cpu::kernel_maker());
  }
  ComputeScope one_thread(1);
  Code code = emit(program, groups, runs, memory, cpu::kernel_maker());
  code.is_kept_on_one_thread = true;
  return code;
}

}  // namespace graphmill::compile
