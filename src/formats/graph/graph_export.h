// Writes graphs, nodes and functions as their protocol buffers.
#pragma once

#include "graph/function.h"

namespace tensorflow {
class FunctionDef;
class GraphDef;
class NodeDef;
}  // namespace tensorflow

namespace graphmill::formats {

// Here a read of a variable sees no write that it does not depend on, whereas in TensorFlow the two race. So this marks
// the writes that were built since `gate`, to variables older than it, and an export makes them wait for it.
void gate_exported_writes(const Node& gate);

// With `add_shapes`, a node has its static shapes as `_output_shapes`.
void export_node(const Node& node, bool add_shapes, tensorflow::NodeDef& proto);
void export_function(const Function& function, tensorflow::FunctionDef& proto);
// The nodes from the id `first_node` on, and all functions.
void export_graph(const Graph& graph, int first_node, bool add_shapes, tensorflow::GraphDef& proto);

}  // namespace graphmill::formats
