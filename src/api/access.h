// What lies behind the handles of include/graphmill. Within graphmill::v1, a bare name such as Tensor is the public
// class, and engine::Tensor is the engine's.
#pragma once

#include <mutex>

#include "base/error.h"
#include "graph/graph.h"
#include "graphmill/graphmill.h"
#include "runtime/session.h"
#include "train/minimize.h"

namespace graphmill::v1 {

namespace engine = ::graphmill;

struct Tensor::Impl {
  engine::Tensor tensor;
};

struct Attribute::Impl {
  AttrValue value;
};

struct Graph::Impl {
  std::shared_ptr<engine::Graph> graph = std::make_shared<engine::Graph>();
  std::mutex mutex;
  std::vector<train::Variable> variables;  // Those that Graph::variable made.
};

struct Value::Impl {
  Graph graph;
  Output output;
};

struct Operation::Impl {
  Graph graph;
  const Node* node;
};

// The nodes that save and restore a graph's first so many variables.
struct Saver {
  size_t variable_count = 0;
  Output prefix;
  Output saved_path;
  const Node* restore = nullptr;
};

struct Session::Impl {
  Impl(const Graph& graph, int threads, const SessionLimits& limits);

  Graph graph;
  bool is_confined;
  std::shared_ptr<MemoryCap> memory_cap;
  engine::Session session;
  std::mutex saver_mutex;
  Saver saver;
};

struct Access {
  template <class Handle>
  static auto& impl(const Handle& handle) {
    if (handle.impl_ == nullptr) {
      throw Error(ErrorCode::kInvalidArgument,
                  "a Tensor, Value or other handle is empty: it was never assigned, or has been moved from.");
    }
    return *handle.impl_;
  }

  template <class Handle, class... Members>
  static Handle make(Members... members) {
    Handle handle;
    handle.impl_ = std::make_shared<typename Handle::Impl>(typename Handle::Impl{std::move(members)...});
    return handle;
  }

  static const std::optional<Value>& value(const Operand& operand) { return operand.value_; }
  static double number(const Operand& operand) { return operand.number_; }
  static Line line(const Operand& operand) { return operand.line_; }
};

inline const engine::Tensor& unwrap(const Tensor& tensor) { return Access::impl(tensor).tensor; }
inline engine::Graph& unwrap(const Graph& graph) { return *Access::impl(graph).graph; }
inline Output unwrap(const Value& value) { return Access::impl(value).output; }
inline const Node& unwrap(const Operation& operation) { return *Access::impl(operation).node; }
inline engine::DType unwrap(DType dtype) { return static_cast<engine::DType>(dtype); }
Outputs unwrap(const std::vector<Value>& values);

inline Tensor wrap(engine::Tensor tensor) { return Access::make<Tensor>(std::move(tensor)); }
inline Value wrap(const Graph& graph, Output output) { return Access::make<Value>(graph, output); }
inline Operation wrap(const Graph& graph, const Node& node) { return Access::make<Operation>(graph, &node); }

Error public_error(const engine::Error& error);

// Every public function that can fail in the engine works within this.
template <class Work>
decltype(auto) guarded(Work work) {
  try {
    return work();
  } catch (const engine::Error& error) {
    throw public_error(error);
  }
}

BuildScope scope_at(Line line);

// Lets `work` add nodes with graph/formula.h, and wraps the Output or the Node that it returns.
template <class Work>
auto build(const Graph& graph, Line line, Work work) {
  return guarded([&] {
    const Building building(unwrap(graph), scope_at(line));
    return wrap(graph, work());
  });
}

}  // namespace graphmill::v1
