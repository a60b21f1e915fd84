#include "formats/crc32c.h"

#include <isa-l/crc.h>

namespace graphmill::formats {

uint32_t crc32c(std::string_view bytes, uint32_t so_far) {
  constexpr size_t kLargestPiece = size_t{1} << 30;  // ISA-L takes an int.
  uint32_t state = ~so_far;
  while (!bytes.empty()) {
    const std::string_view piece = bytes.substr(0, kLargestPiece);
    auto* data = reinterpret_cast<unsigned char*>(const_cast<char*>(piece.data()));
    state = crc32_iscsi(data, static_cast<int>(piece.size()), state);
    bytes.remove_prefix(piece.size());
  }
  return ~state;
}

}  // namespace graphmill::formats
