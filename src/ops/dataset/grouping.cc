// Datasets that gather elements by a key. What is left at the end comes in the order of the keys.
#include <map>

#include "ops/dataset/dataset_rules.h"

namespace graphmill::ops {
namespace {

struct WindowFunctions {
  Closure key;
  Closure reduce;
  Closure size;
  std::string owner;  // The node's name.
};

class WindowGroups final : public data::Cursor {
 public:
  WindowGroups(const Dataset& input, Pass pass, WindowFunctions functions)
      : input_(input.start(pass)), pass_(pass), functions_(std::move(functions)) {}

  bool next(Element& element, InterruptionCheck check) override {
    while (!reduced_ || !reduced_->next(element, check)) {
      std::optional<int64_t> key = fill_a_window(check);
      if (!key) {
        return false;
      }
      Dataset window = Dataset::of_elements(std::move(windows_.extract(*key).mapped()));
      Dataset reduced = functions_.reduce.dataset_for({int64_scalar(*key), window.to_variant()}, check);
      reduced_ = reduced.start(pass_.nested(functions_.owner, reduced_count_++));
    }
    return true;
  }

 private:
  std::optional<int64_t> fill_a_window(InterruptionCheck check) {
    for (Element element; input_->next(element, check); check()) {
      int64_t key = functions_.key.integer_for(element, check);
      int64_t size = size_for(key, check);
      std::vector<Element>& window = windows_[key];
      window.push_back(std::exchange(element, {}));
      if (std::ssize(window) >= size) {
        return key;
      }
    }
    return windows_.empty() ? std::nullopt : std::optional(windows_.begin()->first);
  }

  int64_t size_for(int64_t key, InterruptionCheck check) {
    if (!sizes_.contains(key)) {
      int64_t size = functions_.size.integer_for({int64_scalar(key)}, check);
      if (size < 1) {
        invalid("a window's size must be at least 1, but for the key ", key, " it is ", size, ".");
      }
      sizes_[key] = size;
    }
    return sizes_[key];
  }

  CursorPtr input_;
  Pass pass_;
  WindowFunctions functions_;
  std::map<int64_t, std::vector<Element>> windows_;
  std::map<int64_t, int64_t> sizes_;
  CursorPtr reduced_;
  uint64_t reduced_count_ = 0;
};

Closure function_for(const Arguments& a, std::string_view role) {
  return a.function(text(role, "_func"), text(role, "_func_other_arguments"));
}

Recipe group_by_window(const Arguments& a) {
  WindowFunctions functions{function_for(a, "key"), function_for(a, "reduce"), function_for(a, "window_size"),
                            a.node().name};
  return {
      [input = a.dataset(), functions](Pass pass) { return std::make_unique<WindowGroups>(input, pass, functions); }};
}

Recipe group_by_reducer(const Arguments& a) {
  auto step = [key_of = function_for(a, "key"), begin = function_for(a, "init"), reduce = function_for(a, "reduce"),
               finish = function_for(a, "finalize"), states = std::map<int64_t, Element>()](
                  data::Cursor& input, Element& element, InterruptionCheck check) mutable {
    for (; input.next(element, check); check()) {
      int64_t key = key_of.integer_for(element, check);
      Element state = states.contains(key) ? states[key] : begin({int64_scalar(key)}, check);
      states[key] = reduce(data::joined(std::move(state), element), check);
    }
    if (states.empty()) {
      return false;
    }
    element = finish(std::move(states.extract(states.begin()).mapped()), check);
    return true;
  };
  return stepping(a.dataset(), kUnknownCardinality, step);
}

// Each role, such as "key", has a function and a list of captures.
void add_with_functions(OpRegistry& ops, const std::string& name, const std::vector<std::string>& roles,
                        Recipe (*make)(const Arguments&)) {
  DatasetOp op{.names = also_experimental(name), .inputs = "input_dataset: variant", .make = make};
  for (const std::string& role : roles) {
    const char* comma = op.attrs.empty() ? "" : ", ";
    op.inputs += text(", ", role, "_func_other_arguments: T", role, "_func_other_arguments");
    op.attrs += text(comma, role, "_func: func");
    op.where += text(comma, "T", role, "_func_other_arguments: list any");
  }
  add_dataset_op(ops, op);
}

void add_grouping(OpRegistry& ops) {
  add_with_functions(ops, "GroupByWindowDataset", {"key", "reduce", "window_size"}, group_by_window);
  add_with_functions(ops, "GroupByReducerDataset", {"key", "init", "reduce", "finalize"}, group_by_reducer);
}

const OpFamily kGrouping(add_grouping);

}  // namespace
}  // namespace graphmill::ops
