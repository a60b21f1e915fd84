#include "data/dataset/dataset.h"

#include <random>

#include "base/limits.h"
#include "base/philox.h"
#include "data/dataset/variant.h"
#include "graph/explain.h"

namespace graphmill::data {
namespace {

CursorPtr start_after(const Recipe& recipe, Pass pass, int64_t skipped) {
  if (skipped == 0) {
    return recipe.start(pass);
  }
  if (recipe.resume) {
    return recipe.resume(pass, skipped);
  }
  return cursor_of([skipped, cursor = recipe.start(pass)](Element& element, InterruptionCheck check) mutable {
    for (; cursor->next(element, check); check()) {
      if (skipped == 0) {
        return true;
      }
      --skipped;
    }
    return false;
  });
}

// A dataset can give one tensor again and again, and a buffer of those would fill the memory at no charge.
void charge_for_shared(Element& element) {
  for (Tensor& tensor : element) {
    if (!tensor.is_exclusive()) {
      auto owner = std::make_shared<std::pair<Tensor, Charge>>(tensor, Charge(kTensorOverhead));
      tensor = Tensor::borrowing(tensor.dtype(), tensor.dims(), tensor.data(), std::move(owner));
    }
  }
}

}  // namespace

Pass Pass::with_new_salt() {
  std::random_device system;
  return {.salt = std::uniform_int_distribution<uint64_t>()(system)};
}

Pass Pass::nested(std::string_view owner, uint64_t index) const {
  PhiloxBlock bits = PhiloxStream(salt, std::hash<std::string_view>()(owner) + number).block_at(index);
  return {.salt = uint64_t{bits[0]} << 32 | bits[1]};
}

struct Dataset::State {
  Recipe recipe;
  Node label;  // As much of the maker as a message needs, since a thread may outlive the graph.
};

Dataset::Dataset(Recipe recipe, const Node& maker)
    : state_(std::make_shared<const State>(State{
          std::move(recipe), Node{.id = kNoOrigin, .name = maker.name, .type = maker.type, .trace = maker.trace}})) {}

Dataset Dataset::of_elements(std::vector<Element> elements) {
  auto count = static_cast<int64_t>(elements.size());
  auto shared = std::make_shared<const std::vector<Element>>(std::move(elements));
  return {{[shared](Pass /*pass*/) { return cursor_over(shared); }, count}, Node{}};
}

const Recipe& Dataset::recipe() const { return state_->recipe; }

CursorPtr Dataset::start(Pass pass, int64_t skipped) const {
  return cursor_of(
      [state = state_, cursor = start_after(recipe(), pass, skipped),
       is_capped = Limits::of_this_thread().memory_cap != nullptr](Element& element, InterruptionCheck check) mutable {
        try {
          if (cursor && !cursor->next(element, check)) {
            cursor.reset();
          }
          if (is_capped && cursor) {
            charge_for_shared(element);
          }
          return cursor != nullptr;
        } catch (Error& error) {
          throw explained(std::move(error), state->label);
        }
      });
}

Tensor Dataset::to_variant() const { return scalar_variant(*this); }

Dataset Dataset::from_variant(const Tensor& variant) { return variant_at<Dataset>(variant, 0, "a dataset"); }

CursorPtr cursor_over(std::shared_ptr<const std::vector<Element>> elements) {
  return cursor_of(
      [elements = std::move(elements), position = size_t{0}](Element& element, InterruptionCheck /*check*/) mutable {
        if (position == elements->size()) {
          return false;
        }
        element = (*elements)[position++];
        return true;
      });
}

Element Closure::operator()(Element arguments, InterruptionCheck check) const {
  return callable_->call(joined(std::move(arguments), captures_), check);
}

Tensor Closure::scalar_for(Element arguments, DType dtype, InterruptionCheck check) const {
  Element results = (*this)(std::move(arguments), check);
  if (results.size() != 1) {
    invalid("its function must return one ", dtype, " scalar, but returned ", results.size(), " tensors.");
  }
  if (results[0].dtype() != dtype || results[0].size() != 1) {
    invalid("its function must return a ", dtype, " scalar, but returned ", results[0].dtype(), results[0].dims(), ".");
  }
  return results[0];
}

Dataset Closure::dataset_for(Element arguments, InterruptionCheck check) const {
  return Dataset::from_variant(scalar_for(std::move(arguments), DType::kVariant, check));
}

int64_t Closure::integer_for(Element arguments, InterruptionCheck check) const {
  return scalar_for(std::move(arguments), DType::kInt64, check).int_at(0);
}

bool Closure::holds_for(Element arguments, InterruptionCheck check) const {
  return scalar_for(std::move(arguments), DType::kBool, check).int_at(0) != 0;
}

Element joined(Element first, const Element& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace graphmill::data
