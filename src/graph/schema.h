// An op's signature, with all that TensorFlow's OpDef holds. It is written as one line:
//
//   (a: T, b: T; transpose_a: bool = false) -> (product: T) where T: floating | int32, Tidx: index = int32
//
// Before the semicolon come tensor inputs, after it attributes.
//   argument    name: [static | token] [reads | writes] [ref] [N *] TYPE
//   TYPE        a dtype, or a name that `where` declares
//   attribute   name: KIND [>= minimum] [= default]
//   KIND        int, float, bool, string, shape, tensor, type, func, list(KIND) or {'SAME', 'VALID'}
//   default     3, 1e-4, true, 'text', float32, [1, 2], and for a shape also `unknown`
//   where       name: [list] SET [| SET ...] [= default]; with `list`, an argument has one tensor per listed dtype
//   SET         a dtype, any, floating, complex, integer, signed, quantized, index (int32 | int64),
//               real (floating | integer), inexact (floating | complex) or number (real | complex)
//
// `N *` makes a list of N tensors, and declares the int attribute N with a minimum of 1 unless the schema does.
// `static` marks an input whose value decides a shape: rules get its value, and plans are specialised on it.
// `token` marks a float scalar that only orders ops, such as a TensorArray's flow: a run passes zero in its place.
// `reads` and `writes` mark an input that is a variable, by `ref` or `resource`: rules see the variable's value in its
// place. A `ref` output refers to the variable of the first such input.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graph/attr.h"

namespace graphmill {

enum class VariableAccess { kNone, kReads, kWrites };

struct ArgDef {
  std::string name;
  DType dtype = DType::kInvalid;  // Exactly one of this, type_attr and type_list_attr is set.
  std::string type_attr;
  std::string type_list_attr;
  std::string number_attr;
  bool is_ref = false;
  bool is_static = false;
  bool is_token = false;
  VariableAccess access = VariableAccess::kNone;

  bool is_list() const { return !number_attr.empty() || !type_list_attr.empty(); }
  // How many tensors it stands for on a node with these attributes.
  int64_t count(const Attrs& attrs) const;
};

struct AttrDef {
  std::string name;
  AttrKind kind = AttrKind::kInt;
  bool is_list = false;
  std::optional<AttrValue> default_value;
  std::optional<int64_t> minimum;     // Of an int, or of a list's length.
  std::vector<DType> allowed_dtypes;  // Empty allows all.
  std::vector<std::string> allowed_strings;
};

struct Schema {
  std::vector<ArgDef> inputs;
  std::vector<ArgDef> outputs;
  std::vector<AttrDef> attrs;

  const AttrDef* find_attr(std::string_view name) const;
};

// Raises ValueError, pointing at the place, if the text breaks the grammar above.
Schema parse_schema(std::string_view source);

}  // namespace graphmill
