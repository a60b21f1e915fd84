// TensorFlow differentiates an imported cond or loop only with a description of it, which a MetaGraph keeps.
#pragma once

#include <vector>

#include "graph/graph.h"

namespace tensorflow {
class ControlFlowContextDef;
}  // namespace tensorflow

namespace graphmill::formats {

// Describes the graph's branches and loops. They are the `nested_contexts` of the `cond_ctxt` of `top_level`.
void export_contexts(const Graph& graph, tensorflow::ControlFlowContextDef& top_level);

}  // namespace graphmill::formats
