// Decodes a GraphDef. What is malformed raises InvalidArgument.
#pragma once

#include <set>

#include "formats/graph/records.h"

namespace tensorflow {
class GraphDef;
class OpList;
}  // namespace tensorflow

namespace graphmill::formats {

// `producer_ops` are the ops as the file's writer knew them. They give the dtypes of ops that we lack, and the defaults
// of attributes that we do not know.
GraphRecord read_graph(const tensorflow::GraphDef& graph, const tensorflow::OpList& producer_ops,
                       const GraphLimits& limits = {});

// The ops of a graph and its functions that we lack, as a run would name them.
std::set<std::string> lacking_ops(const GraphRecord& graph);

}  // namespace graphmill::formats
