#include "formats/checkpoint/bundle.h"
#include "formats/crc32c.h"
#include "formats/little_endian.h"

namespace graphmill::formats {
namespace {

uint32_t with_length(uint32_t checksum, uint64_t length) {
  return crc32c({reinterpret_cast<const char*>(&length), length > UINT32_MAX ? size_t{8} : size_t{4}}, checksum);
}

}  // namespace

EncodedStrings encode_strings(const Tensor& strings) {
  std::string bytes;
  uint32_t checksum = 0;
  for (int64_t i = 0; i < strings.size(); ++i) {
    std::array<uint8_t, 10> varint{};
    const uint64_t length = strings.string_at(i).size();
    bytes.append(varint.data(), google::protobuf::io::CodedOutputStream::WriteVarint64ToArray(length, varint.data()));
    checksum = with_length(checksum, length);
  }
  const size_t lengths_size = bytes.size();
  append_number(bytes, mask_crc(checksum));
  for (int64_t i = 0; i < strings.size(); ++i) {
    bytes += strings.string_at(i);
  }
  checksum = crc32c({bytes.data() + lengths_size, bytes.size() - lengths_size}, checksum);
  return {std::move(bytes), checksum};
}

Tensor decode_strings(std::string_view bytes, const Dims& dims, uint32_t masked_checksum) {
  std::vector<uint64_t> lengths;
  uint32_t checksum = 0;
  for (int64_t left = element_count(dims); left > 0; --left) {
    const std::optional<uint64_t> length = take_varint(bytes);
    if (!length) {
      return {};
    }
    checksum = with_length(checksum, lengths.emplace_back(*length));
  }
  if (bytes.size() < sizeof checksum || mask_crc(crc32c(bytes, checksum)) != masked_checksum) {
    return {};
  }
  bytes.remove_prefix(sizeof checksum);
  Tensor strings(DType::kString, dims);
  for (int64_t i = 0; i < strings.size(); ++i) {
    if (lengths[i] > bytes.size()) {
      return {};
    }
    strings.set_string(i, std::string(bytes.substr(0, lengths[i])));
    bytes.remove_prefix(lengths[i]);
  }
  return strings;
}

}  // namespace graphmill::formats
