// What the files of the Python extension share. Everything here needs the GIL.
#pragma once

#include <nanobind/nanobind.h>

#include <memory>
#include <string_view>

#include "graph/grad_context.h"
#include "graph/graph.h"

namespace graphmill::python {

namespace nb = nanobind;

// A file of bindings registers itself with `const Bindings kBindings(bind);`, so there is no list for it to join.
struct Bindings {
  explicit Bindings(void (*bind)(nb::module_&));
};

// `_core.Graph`. Python names a node by its id and a tensor by its Output::key, and both are checked here.
struct GraphHandle {
  std::shared_ptr<Graph> graph = std::make_shared<Graph>();

  const Node& node(int64_t id) const;
  Output output(int64_t key) const;
};

// From and to the objects that users hold: tf.Tensor, tf.Operation, and for a gradient also None or tf.IndexedSlices.
// `graph` is a tf.Graph.
Output to_output(nb::handle tensor);
Outputs to_outputs(nb::handle tensors);
const Node& to_node(nb::handle operation);
Gradient to_gradient(nb::handle gradient);
nb::object wrap(nb::handle graph, Output output);
nb::object wrap(nb::handle graph, const Node& node);
nb::object wrap(nb::handle graph, const Gradient& gradient);

// While one lives, graph/formula.h builds into a tf.Graph, within this thread's name scope, control dependencies,
// device and branch, and new nodes point at the user's current line.
class PythonBuilding {
 public:
  explicit PythonBuilding(nb::handle graph);

 private:
  Building building_;
};

// The innermost few frames of the calling thread that are not graphmill's own.
std::shared_ptr<const SourceTrace> trace_user_frames();

// Messages and names may hold any bytes.
nb::str to_str(std::string_view bytes);

}  // namespace graphmill::python
