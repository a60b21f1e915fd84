#include "formats/graph/allowance.h"

#include <algorithm>

#include "base/error.h"

namespace graphmill::formats {
namespace {

constexpr int64_t kBytesPerFileByte = 1024;  // A graph without calls takes about 10.
constexpr int64_t kBytesPerTensor = 128;

// A tensor's elements are shared with the file's record, and count against the limit on constants.
size_t bytes_of(const AttrValue& value) {
  size_t bytes = sizeof value;
  if (value.is_list()) {
    for (const AttrValue& item : value.items()) {
      bytes += bytes_of(item);
    }
  } else if (value.kind() == AttrKind::kString) {
    bytes += value.as_string().size();
  } else if (value.kind() == AttrKind::kFunc) {
    bytes += value.as_function_name().size();
  } else if (value.kind() == AttrKind::kShape) {
    bytes += value.as_shape().dims().size() * sizeof(int64_t);
  }
  return bytes;
}

size_t bytes_of(const OutputInfo& output) {
  const size_t ints = output.ints ? output.ints->size() : 0;
  return sizeof output + output.shape.dims().size() * sizeof(int64_t) + ints * sizeof(PartialInts::value_type);
}

}  // namespace

Allowance::Allowance(const GraphLimits& limits, int64_t file_bytes)
    : limit_(std::min(limits.spare_bytes + kBytesPerFileByte * file_bytes, kMostBytes)) {}

void Allowance::spend(int64_t bytes, std::string_view name) {
  if (bytes > limit_ - spent_) {
    invalid("with '", name, "' the graph's tensors and inlined calls take more than ", limit_,
            " bytes, which is the limit for a file of its size.");
  }
  spent_ += bytes;
}

void Allowance::spend_on_tensors(int64_t count, std::string_view name) {
  spend(count * (kBytesPerTensor + std::ssize(name)), name);
}

void Allowance::require_room_for_tensors(int64_t count, std::string_view name) const {
  Allowance(*this).spend_on_tensors(count, name);
}

void Allowance::spend_on(const Node& node) {
  size_t bytes = sizeof node + node.name.size() + node.type.size() + node.device.size() +
                 (node.inputs.size() + node.control_inputs.size()) * sizeof(Output);
  for (const auto& [name, value] : node.attrs) {
    bytes += sizeof(std::string) + name.size() + bytes_of(value);
  }
  for (const OutputInfo& output : node.outputs) {
    bytes += bytes_of(output);
  }
  spend(static_cast<int64_t>(bytes), node.name);
}

}  // namespace graphmill::formats
