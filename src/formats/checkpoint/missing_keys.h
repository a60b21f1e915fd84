// Explains keys that a checkpoint lacks.
#pragma once

#include <functional>

#include "formats/checkpoint/reader.h"

namespace graphmill::formats {

struct WantedKey {
  std::string key;
  Shape shape = Shape::unknown();
  std::function<std::string()> origin;  // If a variable wants it: the lines that say where that was made.
};

// Raises NotFound if any are missing. The message has them all, the nearest keys, and a renaming that would match.
void require_keys(const CheckpointReader& reader, std::span<const WantedKey> wanted);

}  // namespace graphmill::formats
