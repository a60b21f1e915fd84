// What the ops that make and read datasets share.
#pragma once

#include <limits>
#include <string>
#include <string_view>

#include "base/error.h"
#include "data/dataset/dataset.h"
#include "graph/grad_context.h"
#include "graph/kernel_context.h"
#include "graph/op_def.h"
#include "graph/shape_context.h"

namespace graphmill::ops {

using data::Closure;
using data::cursor_of;
using data::CursorPtr;
using data::Dataset;
using data::Element;
using data::kInfiniteCardinality;
using data::kUnknownCardinality;
using data::Pass;
using data::Recipe;

inline constexpr int64_t kAutotune = -1;

// Plans the function that an attribute names.
std::shared_ptr<const Callable> instantiate(const KernelContext& c, std::string_view attr);

// An op's inputs by their names in its schema. What it returns may be kept past the run.
class Arguments {
 public:
  explicit Arguments(const KernelContext& c) : c_(c) {}

  const Node& node() const { return c_.node(); }
  const AttrValue& attr(std::string_view name) const { return c_.attr(name); }
  bool has(std::string_view name) const;  // Older versions of an op lack some.
  Element list(std::string_view name) const;
  Tensor tensor(std::string_view name) const { return list(name).at(0); }
  Dataset dataset(std::string_view name = "input_dataset") const { return Dataset::from_variant(tensor(name)); }
  std::vector<Dataset> datasets(std::string_view name) const;
  Closure function(std::string_view attr = "f", std::string_view captures = "other_arguments") const;

  // These insist on a scalar. An absent flag is false, and an absent string empty.
  int64_t integer(std::string_view name) const { return scalar(name).int_at(0); }
  int64_t at_least(int64_t minimum, std::string_view name) const;
  int64_t positive_or_autotune(std::string_view name) const;
  bool flag(std::string_view name) const { return has(name) && integer(name) != 0; }
  std::string string(std::string_view name) const;

 private:
  Tensor scalar(std::string_view name) const;

  const KernelContext& c_;
};

inline constexpr std::string_view kElementAttrs = "output_types: list(type) >= 1, output_shapes: list(shape) >= 1";
inline constexpr std::string_view kShapesAttr = "output_shapes: list(shape) >= 1";

// An op whose one output is a dataset. The texts are parts of its schema.
struct DatasetOp {
  std::vector<std::string> names;
  std::string inputs;
  std::string attrs;
  std::string where;
  std::string_view element_attrs = kElementAttrs;
  bool is_stateful = false;
  Recipe (*make)(const Arguments&) = nullptr;
};

void add_dataset_op(OpRegistry& ops, const DatasetOp& op);

// TensorFlow 1.15 dropped a prefix from these ops' names.
inline std::vector<std::string> also_experimental(const std::string& name) { return {name, "Experimental" + name}; }

// For ops that give an element as their outputs: the shape rule, and the check of an element against it.
void declared_shapes(ShapeContext& c);
Element as_outputs(Element element, const KernelContext& c);

// A recipe that passes a new cursor of `input` to `wrap`, which returns the cursor that reads it.
template <class Wrap>
Recipe reading(Dataset input, int64_t cardinality, Wrap wrap) {
  return {[input = std::move(input), wrap](Pass pass) -> CursorPtr { return wrap(input.start(pass)); }, cardinality};
}

// The `wrap` of a transformation whose state is the captures of `step(input, element, check)`. Each pass copies them.
template <class Step>
auto stepper(Step step) {
  return [step](CursorPtr cursor) {
    return cursor_of([cursor = std::move(cursor), step = step](Element& element, InterruptionCheck check) mutable {
      return step(*cursor, element, check);
    });
  };
}

template <class Step>
Recipe stepping(Dataset input, int64_t cardinality, Step step) {
  return reading(std::move(input), cardinality, stepper(std::move(step)));
}

// Like `reading`, where each element comes from the next `ratio` of the input's and from nothing else. To resume, it
// need not make those that it leaves out.
template <class Wrap>
Recipe reading_evenly(const Dataset& input, int64_t ratio, int64_t cardinality, Wrap wrap) {
  Recipe recipe = reading(input, cardinality, wrap);
  recipe.resume = [=](Pass pass, int64_t skipped) -> CursorPtr {
    constexpr int64_t kMost = std::numeric_limits<int64_t>::max();
    return wrap(input.start(pass, skipped > kMost / ratio ? kMost : skipped * ratio));
  };
  return recipe;
}

Tensor int64_scalar(int64_t value);

}  // namespace graphmill::ops
