#include "formats/graph/later_attrs.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace graphmill::formats {
namespace {

struct LaterAttr {
  std::string_view name;
  std::string_view old_behaviour;  // The value, as a message shows it. Empty if no value changes a result.
  std::string_view in_types_with;  // A part of the names of the op types.
};

constexpr auto kLaterAttrs = std::to_array<LaterAttr>({
    {"algorithm", "", "ModelDataset"},
    {"allow_missing_files", "False", "MergeV2Checkpoints"},
    {"allowed_devices", "", "VarHandleOp"},
    {"bad_indices_policy", "''", ""},
    {"debug_name", "", "VarHandleOp"},
    {"explicit_paddings", "[]", "Depthwise"},
    {"explicit_paddings", "[]", "MaxPool"},
    {"exponential_avg_factor", "1", "FusedBatchNorm"},
    {"grad_a", "", "MatMul"},
    {"grad_b", "", "MatMul"},
    {"grad_x", "", "MatMul"},
    {"grad_y", "", "MatMul"},
    {"incompatible_shape_error", "", "Equal"},  // Shapes that do not broadcast stay an error.
    {"legacy_autotune", "", "PrefetchDataset"},
    {"metadata", "", "Dataset"},
    {"T_threshold", "float32", "NonMaxSuppression"},
    {"validate_shape", "False", "AssignVariableOp"},
});

}  // namespace

bool is_needless_later_attr(std::string_view op_type, std::string_view name, const AttrValue& value) {
  return std::ranges::any_of(kLaterAttrs, [&](const LaterAttr& attr) {
    return attr.name == name && op_type.find(attr.in_types_with) != std::string_view::npos &&
           (attr.old_behaviour.empty() || attr.old_behaviour == text(value));
  });
}

}  // namespace graphmill::formats
