// Attributes that ops gained after TensorFlow 1.14.
#pragma once

#include <string_view>

#include "graph/attr.h"

namespace graphmill::formats {

// Whether it is such an attribute, with a value under which the op does what it did before. An import may then drop
// it, and an export does, so that 1.14 can load the node.
bool is_needless_later_attr(std::string_view op_type, std::string_view name, const AttrValue& value);

}  // namespace graphmill::formats
