// Writes graphs, nodes and functions as their protocol buffers.
#pragma once

#include "graph/function.h"

namespace tensorflow {
class FunctionDef;
class GraphDef;
class NodeDef;
}  // namespace tensorflow

namespace graphmill::formats {

// With `add_shapes`, a node has its static shapes as `_output_shapes`.
void export_node(const Node& node, bool add_shapes, tensorflow::NodeDef& proto);
void export_function(const Function& function, tensorflow::FunctionDef& proto);
// The nodes from the id `first_node` on, and all functions.
void export_graph(const Graph& graph, int first_node, bool add_shapes, tensorflow::GraphDef& proto);

}  // namespace graphmill::formats
