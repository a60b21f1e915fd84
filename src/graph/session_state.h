// What ops keep for the life of a session.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/function_ref.h"
#include "graph/node.h"

namespace graphmill {

struct Function;

// Something that one op makes and others reach through a handle: a queue, a reader, a table or an iterator.
class Resource {
 public:
  virtual ~Resource() = default;

  // The session calls this once as it closes, with no lock held. It ends any threads that the resource has started.
  virtual void shut_down() {}

  std::string container;
  std::string name;  // Unique within its container and session.
};

// Throws if whatever calls it should stop: its session has closed, its time is up, or the user has pressed Ctrl-C.
using InterruptionCheck = FunctionRef<void()>;

// A function's compiled plan. Any number of threads may call it, also between runs.
class Callable {
 public:
  virtual ~Callable() = default;
  virtual std::vector<Tensor> call(std::span<const Tensor> arguments, InterruptionCheck check) const = 0;
};

class SessionState {
 public:
  virtual ~SessionState() = default;

  // State that belongs to one node, such as a random stream.
  template <class State, class Make>
  std::shared_ptr<State> get(const Node& node, Make make) {
    return std::static_pointer_cast<State>(find_or_make(node, make));
  }

  // The node's resource, made on first use. Nodes with the same `container` and `shared_name` share one.
  virtual std::shared_ptr<Resource> resource(const Node& node,
                                             const std::function<std::shared_ptr<Resource>()>& make) = 0;
  // Null if there is none.
  virtual std::shared_ptr<Resource> find_resource(const std::string& container, const std::string& name) = 0;

  // The result may be used until the session closes. The function's graph must live as long.
  virtual std::shared_ptr<const Callable> instantiate(const Function& function) = 0;

 private:
  virtual std::shared_ptr<void> find_or_make(const Node& node, const std::function<std::shared_ptr<void>()>& make) = 0;
};

}  // namespace graphmill
