// What a session keeps between runs: the values of variables, and the state of ops such as random streams.
#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>

#include "graph/lower_context.h"

namespace graphmill {

class Variable {
 public:
  // The tensor stays alive for whoever holds it, but updates in place still show through it.
  Tensor pin() const {
    std::lock_guard lock(swap_mutex_);
    return value_;
  }

  void replace(Tensor value) {
    std::lock_guard lock(swap_mutex_);
    std::swap(value_, value);
  }

  std::mutex update_mutex;  // Held by updates that ask to be atomic.

 private:
  mutable std::mutex swap_mutex_;
  Tensor value_;
};

class VariableStore final : public SessionState {
 public:
  std::shared_ptr<Variable> variable(const Node& node);
  // Frees every value, even those of variables that plans still refer to.
  void clear();

 private:
  std::shared_ptr<void> find_or_make(const Node& node, const std::function<std::shared_ptr<void>()>& make) override;

  std::recursive_mutex mutex_;
  std::unordered_map<const Node*, std::shared_ptr<Variable>> variables_;
  std::unordered_map<const Node*, std::shared_ptr<void>> op_states_;
};

}  // namespace graphmill
