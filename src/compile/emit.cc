// Makes the kernels for the groups of a program. Epilogues, row runs, micro-batches and what loops keep are the CPU's.
#include <algorithm>
#include <span>
#include <unordered_map>

#include "base/sanitizers.h"
#include "compile/access.h"
#include "compile/code.h"
#include "compile/fences.h"
#include "compile/fused_builder.h"
#include "compile/micro_batch_kernel.h"
#include "kernels/cpu/conv/kernels.h"
#include "kernels/cpu/fused/repeated_map.h"
#include "kernels/cpu/keeping_kernel.h"
#include "kernels/cpu/row_blocks.h"
#include "kernels/kernel_maker.h"

namespace graphmill::compile {
namespace {

// In multiply-adds: about a millisecond.
constexpr double kWorkBetweenStops = 5e7;

ir::Layout without_offset(ir::Layout layout) {
  layout.offset = 0;
  return layout;
}

class Emitter {
 public:
  Emitter(const ir::Program& program, const MemoryPlan& memory, KernelMaker& maker)
      : program_(program), memory_(memory), maker_(maker) {}

  Code emit(const std::vector<Group>& groups, const RowRuns& runs) {
    code_.arena_bytes = memory_.arena_bytes;
    double work = 0;
    for (const Group& group : groups) {
      origin_ = at(group[0]).origin;
      size_t first_call = code_.calls.size();
      bool writes_state =
          std::ranges::any_of(group, [this](int member) { return memory_.homes[member].kind == Home::Kind::kInput; });
      // Once a variable has changed, the rest of the step should follow.
      has_written_ = has_written_ || writes_state;
      maker_.begin(origin_, writes_state);
      if (auto run = runs.by_first_member.find(group[0]); run != runs.by_first_member.end()) {
        emit_row_run(run->second);
      } else {
        emit_group(group);
      }
      if constexpr (kChecksAddresses) {
        fence_calls(code_, first_call, program_, group, memory_);
      }
      work += share_out(group, first_call);
      if (work > kWorkBetweenStops && !has_written_ && first_call < code_.calls.size()) {
        code_.calls[first_call].is_long = true;
        work = 0;
      }
    }
    for (size_t number = 0; number < program_.outputs.size(); ++number) {
      size_t first_call = code_.calls.size();
      code_.results.push_back(result_of(number));
      if (first_call < code_.calls.size()) {
        share_out({program_.outputs[number].value}, first_call);
      }
    }
    return std::move(code_);
  }

 private:
  const ir::Instruction& at(int id) const { return program_.instructions[id]; }
  size_t width_of(int id) const { return dtype_size(at(id).dtype); }

  // Says which nodes the calls from `first_call` on work for, and returns their work.
  double share_out(const Group& group, size_t first_call) {
    auto first_share = static_cast<uint32_t>(code_.shares.size());
    double total = 0;
    for (int member : group) {
      double work = work_of(program_, member);
      total += work;
      if (code_.shares.size() == first_share || code_.shares.back().origin != at(member).origin) {
        code_.shares.push_back({at(member).origin, 1});
      }
      code_.shares.back().weight += work;
    }
    for (Call& call : std::span(code_.calls).subspan(first_call)) {
      call.first_share = first_share;
      call.share_count = static_cast<uint32_t>(code_.shares.size()) - first_share;
    }
    return total;
  }

  size_t constant_index(size_t id) {
    auto [entry, is_new] = constant_indices_.try_emplace(id, code_.constants.size());
    if (is_new) {
      code_.constants.push_back(program_.instructions[id].as<ir::Constant>()->tensor);
    }
    return entry->second;
  }

  Address address_of(int value, int64_t extra_elements = 0) {
    const Home& home = memory_.homes[value];
    const auto* view = at(value).as<ir::View>();
    size_t offset = ((view != nullptr ? view->layout.offset : 0) + extra_elements) * width_of(value);
    switch (home.kind) {
      case Home::Kind::kArena: return {home.kind, 0, home.position + offset};
      case Home::Kind::kConstant: return {home.kind, constant_index(home.position), offset};
      default: return {home.kind, home.position, offset};
    }
  }

  void call_at(std::unique_ptr<cpu::Kernel> kernel, std::initializer_list<Address> addresses) {
    code_.calls.push_back({std::move(kernel), code_.addresses.size(), origin_, false});
    code_.addresses.insert(code_.addresses.end(), addresses);
  }

  void call(std::unique_ptr<cpu::Kernel> kernel, const std::vector<int>& values) {
    call_at(std::move(kernel), {});
    for (int value : values) {
      code_.addresses.push_back(address_of(value));
    }
  }

  void copy(int value, const ir::Layout& window, Address destination) {
    call_at(maker_.copy(width_of(value), without_offset(layout_of(program_, value)), without_offset(window)),
            {address_of(value), destination});
  }

  void emit_group(const Group& group) {
    int id = group[0];
    const ir::Instruction& first = at(id);
    if (is_fusable(first)) {
      FusedCall fused = build_fused(program_, group, memory_);
      call(maker_.fused(fused.program), fused.arguments);
      if (program_.repeats) {
        code_.calls.back().map = std::make_shared<const ir::FusedProgram>(std::move(fused.program));
        code_.calls.back().repeated_map = cpu::RepeatedMap::of(code_.calls.back().map);
      }
      return;
    }
    if (takes_epilogue(first)) {
      emit_product(group);
      return;
    }
    if (const auto* batches = first.as<ir::MicroBatches>()) {
      emit_micro_batches(*batches->plan, group);
      return;
    }
    if (updates_base(first) && memory_.homes[first.operands[0]] != memory_.homes[id]) {
      copy(first.operands[0], ir::Layout::dense(first.dims), address_of(id));
    }
    std::visit([&](const auto& primitive) { emit_one(primitive, id, first.operands); }, first.primitive);
  }

  void emit_micro_batches(const ir::MicroBatches::Plan& plan, const Group& group) {
    std::vector<int> arguments = at(group[0]).operands;
    for (int part : std::span(group).subspan(1)) {
      int replaced = at(part).as<ir::Part>()->replaces;
      if (replaced < 0) {
        arguments.push_back(part);
        continue;
      }
      if (int source = source_of(program_, arguments[replaced]); memory_.homes[source] != memory_.homes[part]) {
        copy(source, ir::Layout::dense(at(source).dims), address_of(part));
      }
      arguments[replaced] = part;
    }
    expect(arguments.size() == plan.arguments.size(), "every part of micro-batches is used");
    MicroBatchKernels made = make_micro_batch_kernels(plan);
    for (std::unique_ptr<cpu::Kernel>& kernel : made.kernels) {
      call(std::move(kernel), arguments);
      code_.addresses.push_back({Home::Kind::kKept, 0, code_.kept_bytes});
      code_.calls.back().is_long = !has_written_ && plan.work > kWorkBetweenStops;
    }
    for (size_t offset : made.kept_offsets) {
      code_.kept_offsets.push_back(code_.kept_bytes + offset);
    }
    code_.kept_bytes += made.kept_bytes;
    code_.has_micro_batches = true;
  }

  void emit_row_run(const RowRun& run) {
    std::vector<cpu::RowPart> parts;
    std::vector<int> arguments;
    for (const Group& group : run.parts) {
      FusedCall fused = build_fused(program_, group, memory_);
      cpu::RowPart& part = parts.emplace_back(cpu::RowPart{std::move(fused.program)});
      for (int value : fused.arguments) {
        bool is_of_block = memory_.homes[value].kind == Home::Kind::kBlock;
        part.block_values.push_back(is_of_block ? source_of(program_, value) : -1);
        if (!is_of_block) {
          arguments.push_back(value);
        }
      }
    }
    call(cpu::make_row_blocks(run.rows, parts), arguments);
  }

  void emit_product(const Group& group) {
    const ir::Instruction& product = at(group[0]);
    std::vector<int> arguments = {product.operands[0], product.operands[1], group[0]};
    std::unique_ptr<cpu::FusedKernel> epilogue;
    if (group.size() > 1) {
      FusedCall fused = build_fused(program_, group, memory_);
      epilogue = cpu::make_fused(fused.program);
      arguments.insert(arguments.end(), fused.arguments.begin(), fused.arguments.end());
    }
    if (const auto* convolution = product.as<ir::Convolution>()) {
      call(epilogue ? cpu::make_convolution(*convolution, product.dtype, std::move(epilogue))
                    : maker_.convolution(*convolution, product.dtype),
           arguments);
      return;
    }
    ir::Layout a = without_offset(layout_of(program_, arguments[0]));
    ir::Layout b = without_offset(layout_of(program_, arguments[1]));
    if (product.operands.size() > 2) {
      expect(!epilogue && memory_.homes[group[0]] == memory_.homes[product.operands[2]], "a total grows in place");
      call(cpu::make_adding_matmul(product.dtype, a, b), arguments);
      return;
    }
    if (!is_invariant(program_, arguments[1])) {
      call(epilogue ? cpu::make_matmul(product.dtype, a, b, std::move(epilogue)) : maker_.matmul(product.dtype, a, b),
           arguments);
      return;
    }
    auto [kernel, kept_bytes] = cpu::make_matmul_keeping_b(product.dtype, a, b, std::move(epilogue));
    call(std::move(kernel), arguments);
    if (kept_bytes > 0) {
      auto first = code_.addresses.begin() + static_cast<ptrdiff_t>(code_.calls.back().first_address);
      code_.addresses.insert(first, {Home::Kind::kKept, 0, code_.kept_offsets.emplace_back(code_.kept_bytes)});
      code_.kept_bytes += kept_bytes;
    }
  }

  using Operands = const std::vector<int>&;
  cpu::Indices indices_of(int value) const { return {at(value).dtype, at(value).dims}; }

  void emit_one(const ir::Iota& /*iota*/, int id, Operands /*x*/) {
    call(maker_.iota(at(id).dtype, at(id).size()), {id});
  }
  void emit_one(const ir::Philox& philox, int id, Operands /*x*/) { call(maker_.philox(philox, at(id).size()), {id}); }
  void emit_one(const ir::ArgReduce& reduce, int id, Operands x) {
    call(maker_.arg_reduce(reduce, at(x[0]).dtype), {x[0], id});
  }
  void emit_one(const ir::Scan& scan, int id, Operands x) { call(maker_.scan(scan, at(id).dtype), {x[0], id}); }
  void emit_one(const ir::Sort& sort, int id, Operands x) { call(maker_.sort(sort, at(x[0]).dtype), {x[0], id}); }
  void emit_one(const ir::WindowReduce& reduce, int id, Operands x) {
    std::vector<int> arguments = x;
    arguments.push_back(id);
    call(maker_.window_reduce(reduce, at(x[0]).dtype), arguments);
  }
  void emit_one(const ir::Gather& gather, int id, Operands x) {
    call(maker_.gather(gather, width_of(id), indices_of(x[1])), {x[0], x[1], id});
  }
  void emit_one(const ir::Scatter& scatter, int id, Operands x) {
    call(maker_.scatter(scatter, at(id).dtype, indices_of(x[1])), {x[1], x[2], id});
  }
  void emit_one(const ir::Check& check, int /*id*/, Operands x) {
    std::vector<size_t> sizes;
    for (int operand : x) {
      sizes.push_back(byte_count(at(operand).dtype, at(operand).dims));
    }
    call(check.own_test ? maker_.own_test(check, sizes) : maker_.check(check, at(x[1]).dtype, at(x[1]).dims), x);
  }
  void emit_one(const ir::Assemble& assemble, int id, Operands x) {
    for (size_t i = 0; i < assemble.windows.size(); ++i) {
      const ir::Layout& window = assemble.windows[i];
      copy(x[i + (assemble.has_base ? 1 : 0)], window, address_of(id, window.offset));
    }
  }
  template <class Other>
  void emit_one(const Other& /*other*/, int /*id*/, Operands /*x*/) {
    expect(false, "every primitive has a kernel");
  }

  Result result_of(size_t number) {
    const ir::ProgramOutput& output = program_.outputs[number];
    if (output.value < 0) {
      return {};
    }
    const ir::Instruction& value = at(output.value);
    Home home = memory_.homes[output.value];
    if (output.overwrites >= 0) {
      Home target{Home::Kind::kInput, static_cast<size_t>(output.overwrites)};
      if (home != target && value.size() > 0) {
        copy(output.value, ir::Layout::dense(value.dims), {target.kind, target.position, 0});
        copied_back_[source_of(program_, output.value)] = target;
      }
      return {Result::Kind::kInput, target.position, value.dtype, value.dims, true};
    }
    if (home.kind == Home::Kind::kArena) {
      home = copied_back_.at(source_of(program_, output.value));
    }
    switch (home.kind) {
      case Home::Kind::kInput: return {Result::Kind::kInput, home.position, value.dtype, value.dims};
      case Home::Kind::kConstant:
        return {Result::Kind::kConstant, constant_index(home.position), value.dtype, value.dims};
      default:
        return {home.position == number ? Result::Kind::kFresh : Result::Kind::kOtherOutput, home.position, value.dtype,
                value.dims};
    }
  }

  const ir::Program& program_;
  const MemoryPlan& memory_;
  KernelMaker& maker_;
  Code code_;
  int origin_ = kNoOrigin;
  bool has_written_ = false;
  std::unordered_map<size_t, size_t> constant_indices_;
  std::unordered_map<int, Home> copied_back_;
};

}  // namespace

Code emit(const ir::Program& program, const std::vector<Group>& groups, const RowRuns& runs, const MemoryPlan& memory,
          KernelMaker& maker) {
  return Emitter(program, memory, maker).emit(groups, runs);
}

}  // namespace graphmill::compile
