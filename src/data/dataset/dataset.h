// A dataset is a recipe for a sequence of elements, and a cursor is one pass over it.
#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "graph/session_state.h"

namespace graphmill::data {

using Element = std::vector<Tensor>;  // Its tensors may be shared, so nobody changes them.

// One thread at a time may use it. After an error, the next call goes on with the next element if there is a way to.
class Cursor {
 public:
  virtual ~Cursor() = default;
  // Replaces `element`, or returns false at the end.
  virtual bool next(Element& element, InterruptionCheck check) = 0;
};

using CursorPtr = std::unique_ptr<Cursor>;

// A cursor from a lambda, whose captures are its state.
template <class Next>
CursorPtr cursor_of(Next next) {
  struct Adapter final : Cursor {
    explicit Adapter(Next step) : step(std::move(step)) {}
    bool next(Element& element, InterruptionCheck check) override { return step(element, check); }
    Next step;
  };
  return std::make_unique<Adapter>(std::move(next));
}

inline constexpr int64_t kInfiniteCardinality = -1;
inline constexpr int64_t kUnknownCardinality = -2;

// What tells one pass over a dataset from another. The same one gives the same order again.
struct Pass {
  uint64_t number = 0;  // Counts the repetitions further down the pipeline, so that a shuffle can differ in each.
  uint64_t salt = 0;    // Seeds the datasets that have no seed.

  static Pass with_new_salt();
  // For the dataset that a function of the node `owner` has made as its `index`th in this pass.
  Pass nested(std::string_view owner, uint64_t index) const;
};

struct Recipe {
  std::function<CursorPtr(Pass pass)> start;
  int64_t cardinality = kUnknownCardinality;
  // If it is set, this stands in for repeating the dataset `count` times.
  std::function<Recipe(int64_t count)> repeated;
  // If it is set, this leaves out a pass's first elements with less work than making them takes.
  std::function<CursorPtr(Pass pass, int64_t skipped)> resume;
};

// Cheap to copy, and safe to use from any thread.
class Dataset {
 public:
  // Errors in its cursors name `maker` and the line that made it.
  Dataset(Recipe recipe, const Node& maker);
  static Dataset of_elements(std::vector<Element> elements);

  // The cursor frees what it holds at its end, and then stays there.
  CursorPtr start(Pass pass, int64_t skipped = 0) const;
  const Recipe& recipe() const;
  int64_t cardinality() const { return recipe().cardinality; }

  Tensor to_variant() const;
  static Dataset from_variant(const Tensor& variant);  // Raises InvalidArgument for any other tensor.

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

CursorPtr cursor_over(std::shared_ptr<const std::vector<Element>> elements);

// A function of the graph, with the tensors that it captures.
class Closure {
 public:
  Closure(std::shared_ptr<const Callable> callable, Element captures)
      : callable_(std::move(callable)), captures_(std::move(captures)) {}

  Element operator()(Element arguments, InterruptionCheck check) const;
  // These insist on one result of that kind.
  Dataset dataset_for(Element arguments, InterruptionCheck check) const;
  int64_t integer_for(Element arguments, InterruptionCheck check) const;
  bool holds_for(Element arguments, InterruptionCheck check) const;

 private:
  Tensor scalar_for(Element arguments, DType dtype, InterruptionCheck check) const;

  std::shared_ptr<const Callable> callable_;
  Element captures_;
};

Element joined(Element first, const Element& second);

}  // namespace graphmill::data
