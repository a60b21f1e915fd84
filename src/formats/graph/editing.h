// Changes to a GraphDef, of the kinds that make a trained graph ready to serve.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/tensor.h"

namespace tensorflow {
class GraphDef;
class NodeDef;
}  // namespace tensorflow

namespace graphmill::formats {

using Names = std::vector<std::string>;

// Keeps what these nodes depend on or are colocated with. Raises ValueError for a name that the graph lacks.
void keep_ancestors(tensorflow::GraphDef& graph, const Names& nodes);
// Makes placeholders of these nodes.
void replace_with_placeholders(tensorflow::GraphDef& graph, const std::map<std::string, DType>& inputs);
// Bypasses CheckNumerics, and each Identity that no control edge touches.
void remove_training_nodes(tensorflow::GraphDef& graph, const Names& protected_nodes);

// Makes constants of these variables, and plain ops of those that read them through a handle.
void freeze_variables(tensorflow::GraphDef& graph, const std::map<std::string, Tensor>& values);
// Moves each batch norm with constant statistics into the constant filter of the convolution before it, and a bias.
void fold_batch_norms(tensorflow::GraphDef& graph);

// For the files that implement these.
using NodesByName = std::unordered_map<std::string, tensorflow::NodeDef*>;
NodesByName nodes_by_name(tensorflow::GraphDef& graph);
// By the name of the node whose outputs they take.
std::unordered_map<std::string, std::vector<tensorflow::NodeDef*>> users_of_nodes(tensorflow::GraphDef& graph);
// Gives a node another type, and keeps only these attributes and its colocation.
void retype(tensorflow::NodeDef& node, const char* type, std::initializer_list<std::string_view> kept_attrs);
void make_constant(tensorflow::NodeDef& node, const std::string& name, const Tensor& value);

}  // namespace graphmill::formats
