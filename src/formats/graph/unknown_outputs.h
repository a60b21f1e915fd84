// A GraphDef does not list a node's outputs, so those of an op without a known signature follow from how they are used.
#pragma once

#include "formats/graph/records.h"

namespace graphmill::formats {

// Fills in `output_dtypes` of such nodes, from their consumers or else from their own attributes.
void guess_unknown_outputs(std::vector<NodeRecord>& nodes, const Library& library, Allowance& allowance);

// A function names a tensor by its node, output argument and position, as in "split:output:1". This turns such names,
// given for the inputs of each node and for the results, into numbered ones.
void connect_function(FunctionRecord& function, const std::vector<std::vector<std::string>>& inputs,
                      const std::vector<std::string>& results, const Library& library, Allowance& allowance);

// What follows the node's name for each of its outputs there, such as "output:1".
std::vector<std::string> output_labels(const NodeRecord& node, const Schema* signature);

}  // namespace graphmill::formats
