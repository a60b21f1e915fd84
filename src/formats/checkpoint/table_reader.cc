#include <snappy.h>

#include <algorithm>

#include "formats/checkpoint/table.h"
#include "formats/crc32c.h"
#include "formats/little_endian.h"
#include "formats/path.h"

namespace graphmill::formats {
namespace {

// The footer has the places of the meta-index and of the index, padding, and the magic number.
constexpr size_t kFooterSize = 48;
constexpr std::string_view kMagic = "\x57\xfb\x80\x8b\x24\x75\x47\xdb";
// A block's trailer names its compression, and then has the checksum of the block and that name.
constexpr size_t kTrailerSize = 5;
constexpr char kUncompressed = 0;
constexpr char kSnappy = 1;
// A key may repeat the start of the one before, but writers spell out every 16th, so keys cannot grow without bound.
constexpr uint64_t kMostKeyBytesPerByte = 256;

template <class... Pieces>
[[noreturn]] void refuse(const std::string& path, uint64_t offset, const Pieces&... flaw) {
  fail_in_file(path, offset, "The checkpoint is damaged: ", flaw...);
}

// A block ends with the offsets of the keys that are spelt out, and their count. Only a search within it needs them.
std::optional<std::string_view> entries_of(std::string_view block) {
  if (block.size() < sizeof(uint32_t)) {
    return std::nullopt;
  }
  const uint64_t count = number_at<uint32_t>(block, block.size() - sizeof(uint32_t));
  const uint64_t ending = (count + 1) * sizeof(uint32_t);
  return ending <= block.size() ? std::optional(block.substr(0, block.size() - ending)) : std::nullopt;
}

// Turns the previous key into this entry's, and returns its value.
std::optional<std::string_view> take_entry(std::string_view& rest, std::string& key) {
  const std::optional<uint64_t> repeated = take_varint(rest);
  const std::optional<uint64_t> added = take_varint(rest);
  const std::optional<uint64_t> value_size = take_varint(rest);
  if (!repeated || !added || !value_size || *repeated > key.size() || *added > rest.size() ||
      *value_size > rest.size() - *added) {
    return std::nullopt;
  }
  key.resize(*repeated);
  key += rest.substr(0, *added);
  const std::string_view value = rest.substr(*added, *value_size);
  rest.remove_prefix(*added + *value_size);
  return value;
}

}  // namespace

TableReader::TableReader(const std::string& path) : file_(path), size_(file_.size()) {
  const uint64_t footer_offset = size_ - std::min<uint64_t>(size_, kFooterSize);
  const std::string footer = file_.read_exactly(footer_offset, size_ - footer_offset);
  if (footer.size() < kFooterSize || !footer.ends_with(kMagic)) {
    fail_in_file(path, footer_offset,
                 "Unable to open table file: it does not end as a checkpoint does, so it is cut short or is a file of "
                 "another kind");
  }
  std::string_view places = footer;
  take_block(places, footer_offset);
  uint64_t end = 0;
  visit_entries(take_block(places, footer_offset), [&](std::string_view key, std::string_view place, uint64_t offset) {
    Block& block = blocks_.emplace_back(take_block(place, offset));
    if (block.offset < end) {
      refuse(path, offset, "its blocks overlap");
    }
    block.key_bound = key;
    end = block.offset + block.size + kTrailerSize;
  });
}

TableReader::Block TableReader::take_block(std::string_view& bytes, uint64_t place) const {
  const std::optional<uint64_t> offset = take_varint(bytes);
  const std::optional<uint64_t> size = take_varint(bytes);
  if (!offset || !size) {
    refuse(path(), place, "the place of a block is cut short");
  }
  if (*offset > size_ || *size > size_ - *offset || size_ - *offset - *size < kTrailerSize) {
    refuse(path(), place, "it claims a block of ", *size, " bytes at offset ", *offset, ", but has ", size_,
           " bytes in all");
  }
  return {*offset, *size};
}

std::string TableReader::contents_of(const Block& block) const {
  std::string bytes = file_.read_exactly(block.offset, block.size + kTrailerSize);
  if (masked_crc32c({bytes.data(), block.size + 1}) != number_at<uint32_t>(bytes, block.size + 1)) {
    refuse(path(), block.offset, "block checksum mismatch");
  }
  const char compression = bytes[block.size];
  bytes.resize(block.size);
  if (compression == kUncompressed) {
    return bytes;
  }
  // Unpacking would first allocate the size that the block claims.
  if (compression != kSnappy || !snappy::IsValidCompressedBuffer(bytes.data(), bytes.size())) {
    refuse(path(), block.offset, "a block cannot be unpacked");
  }
  std::string unpacked;
  snappy::Uncompress(bytes.data(), bytes.size(), &unpacked);
  return unpacked;
}

void TableReader::visit_entries(const Block& block, Visit visit) const {
  const std::string contents = contents_of(block);
  std::optional<std::string_view> rest = entries_of(contents);
  if (!rest) {
    refuse(path(), block.offset, "a block has no room for the keys that it counts");
  }
  std::string key;
  uint64_t key_bytes = 0;
  while (!rest->empty()) {
    const std::optional<std::string_view> value = take_entry(*rest, key);
    key_bytes += key.size();
    if (!value || key_bytes > kMostKeyBytesPerByte * contents.size()) {
      refuse(path(), block.offset, "an entry does not fit in its block");
    }
    visit(key, *value, block.offset);
  }
}

void TableReader::for_each(Visit visit) const {
  for (const Block& block : blocks_) {
    visit_entries(block, visit);
  }
}

void TableReader::find(std::string_view key, Visit visit) const {
  const auto block = std::ranges::lower_bound(blocks_, key, {}, &Block::key_bound);
  bool is_found = false;
  if (block != blocks_.end()) {
    visit_entries(*block, [&](std::string_view own_key, std::string_view value, uint64_t offset) {
      if (own_key == key && !std::exchange(is_found, true)) {
        visit(key, value, offset);
      }
    });
  }
  if (!is_found) {
    refuse(path(), block == blocks_.end() ? 0 : block->offset, "an entry that it lists is missing");
  }
}

}  // namespace graphmill::formats
