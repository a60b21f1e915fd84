// Attributes and the signatures of ops, from and to their protocol buffers.
#pragma once

#include <optional>

#include "graph/op_def.h"

namespace tensorflow {
class AttrValue;
class OpDef;
}  // namespace tensorflow

namespace graphmill::formats {

// Nothing for what has no form here: a template's placeholder, or a tensor of variants or resources. `def` may be null,
// and only tells the kind of an empty list.
std::optional<AttrValue> attr_from_proto(const tensorflow::AttrValue& proto, const AttrDef* def);
void attr_to_proto(const AttrValue& value, tensorflow::AttrValue& proto);

// Of attributes it keeps the names and defaults.
Schema signature_from_proto(const tensorflow::OpDef& proto);
void signature_to_proto(const Schema& signature, tensorflow::OpDef& proto);
void op_to_proto(const OpDef& op, tensorflow::OpDef& proto);

bool is_default(const AttrValue& value, const AttrDef* def);

}  // namespace graphmill::formats
