// The checksum of record files and checkpoints.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

namespace graphmill::formats {

// CRC-32C (Castagnoli). To go on from earlier bytes, pass their checksum as `so_far`.
uint32_t crc32c(std::string_view bytes, uint32_t so_far = 0);

// Files store checksums in this form, because the CRC of bytes that contain their own CRC is a constant.
inline uint32_t mask_crc(uint32_t crc) { return std::rotr(crc, 15) + 0xa282ead8U; }

inline uint32_t masked_crc32c(std::string_view bytes) { return mask_crc(crc32c(bytes)); }

}  // namespace graphmill::formats
