// State that lasts as long as one instance of a function, rather than as long as the session.
#pragma once

#include <mutex>
#include <unordered_map>

#include "graph/function.h"
#include "graph/session_state.h"

namespace graphmill {

// Wraps a function's plan, so that its ops can keep state, such as a random stream, that no other instance shares.
class FunctionInstance final : public Callable {
 public:
  FunctionInstance(const Function& function, SessionState& session)
      : body_(function.body.get()), plan_(session.instantiate(function)) {}

  std::vector<Tensor> call(std::span<const Tensor> arguments, InterruptionCheck check) const override;

  // The instance that this thread is running, if the node is one of its body's. Otherwise null.
  static const FunctionInstance* around(const Node& node);

  template <class State, class Make>
  std::shared_ptr<State> get(const Node& node, Make make) const {
    std::lock_guard lock(mutex_);
    std::shared_ptr<void>& state = states_[&node];
    if (!state) {
      state = make();
    }
    return std::static_pointer_cast<State>(state);
  }

 private:
  const Graph* body_;
  std::shared_ptr<const Callable> plan_;
  mutable std::mutex mutex_;
  mutable std::unordered_map<const Node*, std::shared_ptr<void>> states_;
};

}  // namespace graphmill
