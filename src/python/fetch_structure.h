// The lists, tuples and dicts around a run's fetches, recorded so that its results come back in the same form.
#pragma once

#include <span>
#include <vector>

#include "python/binding.h"

namespace graphmill::python {

class FetchStructure {
 public:
  // Appends all that is not a container to `leaves`, in order.
  FetchStructure(nb::handle fetches, std::vector<nb::object>& leaves);

  // Takes one value per leaf.
  nb::object pack(std::span<nb::object> values) const;

 private:
  enum class Kind { kLeaf, kList, kTuple, kDict, kOther };
  struct Step {
    Kind kind = Kind::kLeaf;
    Py_ssize_t count = 0;
    nb::object original;  // Of kOther, which Python rebuilds.
    nb::object keys;      // Of any mapping.
  };

  void record(nb::handle fetch, std::vector<nb::object>& leaves, int depth);
  nb::object pack_next(const Step*& step, nb::object*& value) const;

  std::vector<Step> steps_;  // In preorder. Empty for a lone leaf.
};

}  // namespace graphmill::python
