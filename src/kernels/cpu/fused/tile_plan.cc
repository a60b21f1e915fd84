#include "kernels/cpu/fused/tile_plan.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "kernels/cpu/fused/passes.h"
#include "kernels/cpu/instruction_sets.h"
#include "kernels/cpu/scratch.h"

namespace graphmill::cpu::fused {
namespace {

constexpr int kNone = -1;
constexpr int kAfterPasses = std::numeric_limits<int>::max();

// Picoseconds to move a byte between the outer caches and L1, and to gather an element.
constexpr int64_t kByteCost = 15;
constexpr int64_t kGatherCost = 150;
constexpr int kNativeSpeedup = 2;
// Generating a loop takes tens of microseconds, and gains nothing on a few elements.
constexpr int64_t kLeastNativeSize = 32;

struct ValueInfo {
  DType dtype;
  size_t element_size;
  bool is_uniform = false;
  bool is_overwritten = false;
  int last_use = kNone;  // The result of the last pass that reads it, or kAfterPasses.
  int slot = kNone;
  int filled_slot = kNone;   // Of a uniform value that has been spread over a tile.
  int direct_store = kNone;  // The store whose buffer it is computed in.
  bool is_in_reusable_register = false;
};

struct Register {
  size_t element_size;
  bool is_single;  // One element, where the others hold a tile.
  bool is_free = false;
};

class Planner {
 public:
  explicit Planner(const ir::FusedProgram& program)
      : program_(program),
        load_count_(static_cast<int>(program.loads.size())),
        argument_count_(load_count_ + static_cast<int>(program.stores.size())) {}

  TilePlan plan() && {
    plan_.size = program_.size;
    choose_kernels();
    find_last_uses();
    choose_direct_stores();
    for (int load = 0; load < load_count_; ++load) {
      plan_load(load);
    }
    plan_.calls.reserve(passes_.size());
    for (const Pass& pass : passes_) {
      plan_pass(pass);
    }
    for (int store = 0; store < static_cast<int>(program_.stores.size()); ++store) {
      plan_store(store);
    }
    for (const ir::FusedReduction& reduction : program_.reductions) {
      tile_slot(reduction.value);
    }
    plan_.tiling = choose_tiling(program_, bytes_per_position());
    return finish();
  }

  std::optional<TilePlan> plan_native() && {
    plan_.size = program_.size;
    row_length_ = row_length_of(program_);
    choose_kernels();
    for (int load = 0; load < load_count_; ++load) {
      plan_load(load);
    }
    for (const Pass& pass : passes_) {
      if (values_[pass.result].is_uniform) {
        plan_pass(pass);
      } else {
        plan_.position_cost += pass.cost / kNativeSpeedup;
      }
    }
    std::vector<native::LoopBuffer> inputs = loop_inputs();
    std::vector<native::LoopBuffer> outputs = loop_outputs();
    plan_.loop = NativeLoop::make(program_, inputs, outputs, row_length_, loop_walks());
    if (!plan_.loop) {
      return std::nullopt;
    }
    bool needs_tiles = !plan_.gathers.empty() || !program_.reductions.empty();
    plan_.tiling = choose_loop_tiling(program_, needs_tiles ? bytes_per_position() : 0, row_length_);
    return finish();
  }

 private:
  TilePlan finish() {
    hoist_periodic_gathers();
    lay_out_registers();
    plan_reductions();
    return std::move(plan_);
  }

  std::vector<native::LoopBuffer> loop_inputs() const {
    std::vector<native::LoopBuffer> inputs;
    for (int index = 0; index < static_cast<int>(values_.size()); ++index) {
      const ValueInfo& value = values_[index];
      if (value.slot != kNone) {
        bool is_splat = value.is_uniform || (is_walked(index) && program_.loads[index].layout.strides[1] == 0);
        inputs.push_back({index, value.slot, is_splat});
      }
    }
    return inputs;
  }

  // A reduction takes its tile from a store, or from a load that is dense and stays as it is, or else from a register.
  std::vector<native::LoopBuffer> loop_outputs() {
    std::vector<native::LoopBuffer> outputs;
    for (const ir::FusedStore& store : program_.stores) {
      outputs.push_back({.value = store.value,
                         .pointer = load_count_ + static_cast<int>(outputs.size()),
                         .overwrites = store.overwrites});
      add_argument(values_[store.value].element_size);
    }
    for (const ir::FusedReduction& reduction : program_.reductions) {
      ValueInfo& value = values_[reduction.value];
      auto stored = std::ranges::find(outputs, reduction.value, &native::LoopBuffer::value);
      bool is_overwritten = std::ranges::count(outputs, reduction.value, &native::LoopBuffer::overwrites) > 0;
      if (value.is_uniform) {
        tile_slot(reduction.value);
      } else if (stored != outputs.end()) {
        value.slot = stored->pointer;
      } else if (value.slot == kNone || is_overwritten || is_walked(reduction.value)) {
        value.slot = new_register(value.element_size);
        outputs.push_back({reduction.value, value.slot});
      }
    }
    std::ranges::stable_sort(outputs, {}, &native::LoopBuffer::value);
    return outputs;
  }

  std::vector<NativeLoop::Walk> loop_walks() const {
    std::vector<NativeLoop::Walk> walks;
    auto add_dense = [&](int64_t step) { walks.push_back({step, step * row_length_}); };
    for (int slot = 0; slot < argument_count_; ++slot) {
      auto size = static_cast<int64_t>(slot < load_count_ ? values_[slot].element_size : 0);
      if (is_walked(slot)) {
        const Dims& strides = program_.loads[slot].layout.strides;
        walks.push_back({strides[1] * size, strides[0] * size, /*follows_tile=*/false});
      } else {
        add_dense(slot < load_count_ && is_gathered(slot) ? size : plan_.argument_steps[slot]);
      }
    }
    for (const Register& tile_register : registers_) {
      add_dense(tile_register.is_single ? 0 : static_cast<int64_t>(tile_register.element_size));
    }
    return walks;
  }

  void choose_kernels() {
    std::vector<ValueTraits> traits = value_traits(program_);
    passes_ = choose_passes(program_, traits);
    values_.reserve(traits.size());
    for (const ValueTraits& value : traits) {
      values_.push_back({value.dtype, dtype_size(value.dtype), value.is_uniform});
    }
  }

  void find_last_uses() {
    for (const Pass& pass : passes_) {
      for (int operand = 0; operand < pass.operand_count; ++operand) {
        values_[pass.operands[operand]].last_use = pass.result;
      }
    }
    for (const ir::FusedStore& store : program_.stores) {
      values_[store.value].last_use = kAfterPasses;
      if (store.overwrites != kNone) {
        values_[store.overwrites].is_overwritten = true;
      }
    }
    for (const ir::FusedReduction& reduction : program_.reductions) {
      values_[reduction.value].last_use = kAfterPasses;
    }
  }

  // Whether a generated loop reads the value where it lies, row by row.
  bool is_walked(int value) const {
    return row_length_ != 0 && value < load_count_ && is_read_by_rows(program_.loads[value].layout, row_length_);
  }

  bool is_gathered(int load) const {
    return !values_[load].is_uniform && !program_.loads[load].layout.is_contiguous() && !is_walked(load);
  }

  void choose_direct_stores() {
    for (int index = 0; index < static_cast<int>(program_.stores.size()); ++index) {
      const ir::FusedStore& store = program_.stores[index];
      ValueInfo& value = values_[store.value];
      bool is_step = store.value >= load_count_;
      bool is_computed = is_step ? !value.is_uniform : is_gathered(store.value);
      bool is_safe = store.overwrites == kNone || (is_step && values_[store.overwrites].last_use <= store.value);
      if (is_computed && is_safe && value.direct_store == kNone) {
        value.direct_store = index;
      }
    }
  }

  int new_register(size_t element_size, bool is_single = false) {
    registers_.push_back({element_size, is_single});
    return argument_count_ + static_cast<int>(registers_.size()) - 1;
  }

  // A register keeps one element size, so a step may take over that of its own operand.
  int reused_register(size_t element_size) {
    for (size_t index = 0; index < registers_.size(); ++index) {
      if (registers_[index].is_free && registers_[index].element_size == element_size) {
        registers_[index].is_free = false;
        return argument_count_ + static_cast<int>(index);
      }
    }
    return new_register(element_size);
  }

  void release(ValueInfo& value) {
    if (value.is_in_reusable_register) {
      registers_[value.slot - argument_count_].is_free = true;
      value.is_in_reusable_register = false;
    }
  }

  // The slot in which a value has an element for every position of a tile.
  int tile_slot(int index) {
    ValueInfo& value = values_[index];
    if (!value.is_uniform) {
      return value.slot;
    }
    if (value.filled_slot == kNone) {
      value.filled_slot = new_register(value.element_size);
      plan_.fills.push_back({fill_kernel(value.element_size), {value.slot}, value.filled_slot});
    }
    return value.filled_slot;
  }

  void add_argument(size_t step) {
    plan_.argument_steps.push_back(static_cast<int64_t>(step));
    plan_.position_cost += kByteCost * static_cast<int64_t>(step);
  }

  void plan_load(int load) {
    ValueInfo& value = values_[load];
    value.slot = load;
    add_argument(value.is_uniform || is_gathered(load) || is_walked(load) ? 0 : value.element_size);
    if (is_gathered(load)) {
      bool fills_store = value.direct_store != kNone;
      int buffer = fills_store ? load_count_ + value.direct_store : new_register(value.element_size);
      plan_.gathers.push_back({{program_.loads[load].layout, value.element_size}, load, buffer, fills_store});
    }
  }

  void plan_pass(const Pass& pass) {
    Call call{.kernel = pass.kernel, .origin = pass.origin};
    for (int index = 0; index < pass.operand_count; ++index) {
      ValueInfo& operand = values_[pass.operands[index]];
      call.operands[index] = pass.takes_splats ? operand.slot : tile_slot(pass.operands[index]);
      if (operand.last_use == pass.result) {
        release(operand);
      }
    }
    ValueInfo& value = values_[pass.result];
    plan_.position_cost += value.is_uniform ? 0 : pass.cost;
    if (value.is_uniform) {
      value.slot = new_register(value.element_size, /*is_single=*/true);
    } else if (value.direct_store != kNone) {
      value.slot = load_count_ + value.direct_store;
    } else {
      value.slot = reused_register(value.element_size);
      value.is_in_reusable_register = true;
    }
    call.result = value.slot;
    (value.is_uniform ? plan_.uniform_calls : plan_.calls).push_back(call);
  }

  void plan_store(int index) {
    const ValueInfo& value = values_[program_.stores[index].value];
    add_argument(value.element_size);
    if (value.direct_store == index) {
      return;
    }
    MapKernel kernel = value.is_uniform ? fill_kernel(value.element_size) : copy_kernel(value.element_size);
    int source = value.slot;
    if (value.is_overwritten) {
      source = reused_register(value.element_size);
      plan_.calls.push_back({kernel, {value.slot}, source});
    }
    plan_.late_stores.push_back({kernel, {source}, load_count_ + index});
  }

  size_t bytes_per_position() const {
    size_t bytes = 0;
    for (int argument = 0; argument < argument_count_; ++argument) {
      bool is_shared = argument < load_count_ && values_[argument].is_overwritten;
      bytes += is_shared ? 0 : plan_.argument_steps[argument];
    }
    for (const Register& tile_register : registers_) {
      bytes += tile_register.is_single ? 0 : tile_register.element_size;
    }
    return std::max<size_t>(bytes, 1);
  }

  // A load that repeats with the tiles, such as a bias, is gathered once.
  void hoist_periodic_gathers() {
    std::vector<Gather> gathers = std::exchange(plan_.gathers, {});
    for (Gather& gather : gathers) {
      int64_t period = period_of(program_.loads[gather.load].layout);
      bool repeats = !gather.fills_store && plan_.tiling.long_row == 0 && plan_.tiling.tile % period == 0;
      plan_.position_cost += repeats ? 0 : kGatherCost;
      (repeats ? plan_.periodic_gathers : plan_.gathers).push_back(std::move(gather));
    }
  }

  void lay_out_registers() {
    plan_.scratch_bytes = whole_cache_lines((argument_count_ + registers_.size()) * sizeof(void*));
    plan_.register_offsets.reserve(registers_.size());
    for (const Register& tile_register : registers_) {
      plan_.register_offsets.push_back(plan_.scratch_bytes);
      int64_t elements = tile_register.is_single ? 1 : plan_.tiling.tile;
      plan_.scratch_bytes += whole_cache_lines(elements * tile_register.element_size);
    }
  }

  void plan_reductions() {
    int argument = argument_count_;
    for (const ir::FusedReduction& reduction : program_.reductions) {
      DType dtype = values_[reduction.value].dtype;
      Reducer reducer(reduction.combiner, dtype, reduction.split, plan_.tiling.tile);
      plan_.reductions.push_back(
          {reducer, tile_slot(reduction.value), argument++, plan_.scratch_bytes, plan_.partial_bytes});
      plan_.scratch_bytes += reducer.state_bytes();
      plan_.partial_bytes += reducer.is_single_group() ? whole_cache_lines(reducer.row_bytes()) : 0;
      plan_.position_cost += map_cost({ir::Opcode::kAdd, dtype, dtype});
    }
  }

  const ir::FusedProgram& program_;
  int load_count_;
  int argument_count_;
  int64_t row_length_ = 0;
  std::vector<Pass> passes_;
  std::vector<ValueInfo> values_;
  std::vector<Register> registers_;
  TilePlan plan_;
};

}  // namespace

TilePlan plan_tiles(const ir::FusedProgram& program) {
  if (program.size >= kLeastNativeSize && !program.steps.empty() && generated_vector_bytes() > 0) {
    if (std::optional<TilePlan> plan = Planner(program).plan_native()) {
      return std::move(*plan);
    }
  }
  return Planner(program).plan();
}

}  // namespace graphmill::cpu::fused
