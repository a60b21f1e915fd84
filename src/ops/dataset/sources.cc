// Datasets of tensors, of numbers and of a generator's results.
#include "data/dataset/stacking.h"
#include "ops/dataset/dataset_rules.h"

namespace graphmill::ops {
namespace {

Recipe one_element(const Arguments& a) { return Dataset::of_elements({a.list("components")}).recipe(); }

Recipe slices(const Arguments& a) {
  Element components = a.list("components");
  return {[components](Pass /*pass*/) { return data::rows_of(components); }, data::row_count(components)};
}

Recipe range(const Arguments& a) {
  int64_t step = a.integer("step");
  if (step == 0) {
    invalid("step must not be 0.");
  }
  // Unsigned, so that a range as wide as int64 does not overflow.
  auto first = static_cast<uint64_t>(a.integer("start"));
  auto stop = static_cast<uint64_t>(a.integer("stop"));
  auto stride = static_cast<uint64_t>(step);
  bool is_empty = step > 0 ? a.integer("stop") <= a.integer("start") : a.integer("stop") >= a.integer("start");
  uint64_t count = is_empty ? 0 : 1 + (step > 0 ? (stop - first - 1) / stride : (first - stop - 1) / -stride);
  auto next = [=, taken = uint64_t{0}](Element& element, InterruptionCheck /*check*/) mutable {
    if (taken == count) {
      return false;
    }
    element = {int64_scalar(static_cast<int64_t>(first + stride * taken++))};
    return true;
  };
  return {[next](Pass /*pass*/) { return cursor_of(next); },
          std::in_range<int64_t>(count) ? static_cast<int64_t>(count) : kUnknownCardinality};
}

struct Generator {
  Closure begin;
  Closure advance;
  Closure finish;
};

class GeneratorCursor final : public data::Cursor {
 public:
  explicit GeneratorCursor(Generator generator) : generator_(std::move(generator)) {}

  ~GeneratorCursor() override {
    try {
      if (state_) {
        generator_.finish(*state_, [] {});
      }
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
      // The session has closed, and nobody is left to tell.
    }
  }

  bool next(Element& element, InterruptionCheck check) override {
    if (!state_) {
      state_ = generator_.begin({}, check);
    }
    try {
      element = generator_.advance(*state_, check);
      return true;
    } catch (const Error& error) {
      if (error.code != ErrorCode::kOutOfRange) {
        throw;
      }
    }
    return false;
  }

 private:
  Generator generator_;
  std::optional<Element> state_;
};

Recipe generated(const Arguments& a) {
  Generator generator{a.function("init_func", "init_func_other_args"), a.function("next_func", "next_func_other_args"),
                      a.function("finalize_func", "finalize_func_other_args")};
  return {[generator](Pass /*pass*/) { return std::make_unique<GeneratorCursor>(generator); }};
}

void add_sources(OpRegistry& ops) {
  DatasetOp tensors{.names = {"TensorDataset"},
                    .inputs = "components: Toutput_types",
                    .where = "Toutput_types: list any",
                    .element_attrs = kShapesAttr,
                    .is_stateful = true,
                    .make = one_element};
  add_dataset_op(ops, tensors);
  tensors.names = {"TensorSliceDataset"};
  tensors.make = slices;
  add_dataset_op(ops, tensors);
  add_dataset_op(ops, {.names = {"RangeDataset"},
                       .inputs = "start: int64, stop: int64, step: int64",
                       .is_stateful = true,
                       .make = range});
  add_dataset_op(ops, {.names = {"GeneratorDataset"},
                       .inputs = "init_func_other_args: Tinit_func_args, next_func_other_args: Tnext_func_args, "
                                 "finalize_func_other_args: Tfinalize_func_args",
                       .attrs = "init_func: func, next_func: func, finalize_func: func",
                       .where = "Tinit_func_args: list any, Tnext_func_args: list any, Tfinalize_func_args: list any",
                       .is_stateful = true,
                       .make = generated});
}

const OpFamily kSources(add_sources);

}  // namespace
}  // namespace graphmill::ops
