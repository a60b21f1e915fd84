#include "graph/node.h"

#include "base/text.h"

namespace graphmill {

std::string Output::name() const { return text(node->name, ":", index); }

Outputs Node::all_outputs() const {
  Outputs all;
  for (int index = 0; index < static_cast<int>(outputs.size()); ++index) {
    all.push_back(output(index));
  }
  return all;
}

DType variable_dtype(const Node& variable) { return variable.attrs["dtype"].as_dtype(); }

const Shape& variable_shape(const Node& variable) {
  // A reference variable's tensor may have learnt more through set_shape.
  const OutputInfo& own = variable.outputs[0];
  return own.is_ref ? own.shape : variable.attrs["shape"].as_shape();
}

}  // namespace graphmill
