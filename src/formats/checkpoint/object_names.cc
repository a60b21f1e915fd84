#include "formats/checkpoint/object_names.h"

#include "formats/checkpoint/entries.h"

namespace graphmill::formats {

std::map<std::string, std::string> keys_by_variable_name(const CheckpointReader& reader) {
  std::map<std::string, std::string> keys;
  const auto stored = reader.tensors().find("_CHECKPOINTABLE_OBJECT_GRAPH");
  if (stored == reader.tensors().end() || stored->second.dtype != DType::kString || !stored->second.dims.empty()) {
    return keys;
  }
  const Tensor bytes = reader.read(stored->first);
  tensorflow::TrackableObjectGraph objects;
  read_entry(reader.prefix(), 0, [&] { parse_entry(bytes.string_at(0), objects); });
  for (const auto& object : objects.nodes()) {
    for (const auto& attribute : object.attributes()) {
      keys.emplace(attribute.full_name(), attribute.checkpoint_key());
    }
  }
  return keys;
}

}  // namespace graphmill::formats
