// Runs a graph, and holds the values of its variables.
#pragma once

#include <utility>

#include "graphmill/graph.h"

namespace graphmill::v1 {

// Any value may be fed. A run neither changes nor keeps these tensors.
using Feeds = std::vector<std::pair<Value, Tensor>>;

// For a graph that you do not trust. SECURITY.md says what each does and does not stop.
struct SessionLimits {
  bool confined = false;    // Refuses ops that use files, other processes or libraries of ops.
  size_t memory_limit = 0;  // In bytes, or 0 for none.
};

// Any number of threads may use one. A run is compiled when it is first asked for, so later ones are much faster.
class Session {
 public:
  explicit Session(const Graph& graph, int threads = 0, const SessionLimits& limits = {});  // 0 uses every core.

  Graph graph() const;

  // Gives each variable that has no value yet its initial one.
  void initialize() const;

  // Each computes only what is asked for. Results share their elements with nothing.
  Tensor evaluate(const Value& value, const Feeds& feeds = {}) const;
  void run(const Operation& operation, const Feeds& feeds = {}) const;
  std::vector<Tensor> run(const std::vector<Value>& values, const Feeds& feeds = {},
                          const std::vector<Operation>& operations = {}) const;

  // Writes all variables as a TensorFlow checkpoint, whose files start with `prefix`, and notes it as the latest of
  // its folder. A save that is killed leaves the earlier checkpoint whole.
  void save(const std::string& prefix) const;
  // Sets all variables from the checkpoint with this prefix, or from the latest in this folder. If that fails, none
  // has changed.
  void restore(const std::string& prefix_or_folder) const;
  // Writes a GraphDef of what the outputs need, with constants in place of the variables.
  void freeze(const std::string& path, const std::vector<Value>& outputs) const;

 private:
  friend struct Access;
  struct Impl;
  std::shared_ptr<Impl> impl_;
};

}  // namespace graphmill::v1
