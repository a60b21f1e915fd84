// What a session keeps between runs: variables, resources, and the state of ops such as random streams.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <tuple>
#include <unordered_map>

#include "base/forking.h"
#include "compile/executable.h"
#include "graph/session_state.h"
#include "runtime/pool.h"
#include "runtime/profile.h"
#include "runtime/session.h"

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

class SessionStore final : public SessionState {
 public:
  explicit SessionStore(SessionOptions options) : options(std::move(options)) {}

  // Nodes with the same `container`, `shared_name` and dtype share a variable. A node of the session's graph that has
  // no `shared_name` goes by its own name, so a function's body can reach it.
  std::shared_ptr<Variable> variable(const Node& node);

  std::shared_ptr<Resource> resource(const Node& node, const std::function<std::shared_ptr<Resource>()>& make) override;
  std::shared_ptr<Resource> find_resource(const std::string& container, const std::string& name) override;
  std::shared_ptr<const Callable> instantiate(const Function& function) override;

  // Stops the resources and frees every value, even those of variables that plans still refer to.
  void close();

  const SessionOptions options;
  std::atomic<bool> is_closed = false;
  Pool<compile::Workspace> workspaces;
  OpLabels labels;
  // Whoever holds it keeps this store and the graph alive, as a thread that is still in a function at closing must.
  std::weak_ptr<void> owner;

 private:
  std::shared_ptr<void> find_or_make(const Node& node, const std::function<std::shared_ptr<void>()>& make) override;
  void free_locks_after_fork();

  std::recursive_mutex mutex_;
  std::map<std::tuple<std::string, std::string, DType>, std::shared_ptr<Variable>> variables_;
  std::map<std::pair<std::string, std::string>, std::shared_ptr<Resource>> resources_;
  std::unordered_map<const Node*, std::shared_ptr<void>> op_states_;
  AfterFork after_fork_{[this] { free_locks_after_fork(); }};
};

}  // namespace graphmill
