// Takes a checkpoint apart, changes an entry, a block or the data, and puts it together with valid checksums.
#include <snappy.h>

#include "base/text.h"
#include "checkpoint_input.h"
#include "formats/checkpoint/entries.h"
#include "formats/checkpoint/table.h"
#include "formats/crc32c.h"
#include "formats/little_endian.h"
#include "mutator.h"

namespace graphmill::fuzz {
namespace {

using Entries = std::vector<std::pair<std::string, std::string>>;

constexpr size_t kFooterBytes = 48;

std::string varints(std::initializer_list<uint64_t> numbers) {
  std::string bytes;
  for (uint64_t number : numbers) {
    for (; number >= 0x80; number >>= 7) {
      bytes += static_cast<char>(number | 0x80);
    }
    bytes += static_cast<char>(number);
  }
  return bytes;
}

// Returns the block's place.
std::string append_block(Mutator& mutator, std::span<const Entries::value_type> entries, std::string& table) {
  std::string block;
  for (const auto& [key, value] : entries) {
    block += text(varints({0, key.size(), value.size()}), key, value);
  }
  formats::append_number(block, uint64_t{1} << 32);  // One key that is spelt out, at the start.
  block = mutator.one_in(16) ? with_mutated_bytes(block) : block;
  const bool is_packed = mutator.one_in(16);
  if (is_packed) {
    std::string packed;
    snappy::Compress(block.data(), block.size(), &packed);
    block = mutator.one_in(2) ? with_mutated_bytes(packed) : packed;
  }
  std::string place = varints({table.size(), block.size()});
  block += static_cast<char>(is_packed);
  table += block;
  formats::append_number(table, formats::masked_crc32c(block));
  return place;
}

std::string table_of(Mutator& mutator, std::span<const Entries::value_type> entries) {
  std::string table;
  Entries index;
  while (!entries.empty()) {
    const size_t count = mutator.one_in(4) ? mutator.below(entries.size()) + 1 : entries.size();
    index.emplace_back(entries[count - 1].first, append_block(mutator, entries.first(count), table));
    entries = entries.subspan(count);
  }
  std::string footer = varints({0, 0}) + append_block(mutator, index, table);
  footer.resize(kFooterBytes - kTableMagic.size());
  return text(table, footer, kTableMagic);
}

// That of strings takes their lengths as numbers of four bytes, or of eight if they need them.
uint32_t checksum_of(const tensorflow::BundleEntryProto& entry, std::string_view data) {
  std::string_view bytes = data.substr(std::min<uint64_t>(entry.offset(), data.size()), entry.size());
  uint64_t strings = entry.dtype() == tensorflow::DT_STRING ? 1 : 0;
  for (const auto& dim : entry.shape().dim()) {
    strings *= static_cast<uint64_t>(dim.size());
  }
  std::string lengths;
  for (; strings > 0 && !bytes.empty(); --strings) {
    const uint64_t length = formats::take_varint(bytes).value_or(0);
    lengths.append(reinterpret_cast<const char*>(&length), length > UINT32_MAX ? 8 : 4);
  }
  return formats::mask_crc(formats::crc32c(bytes, formats::crc32c(lengths)));
}

template <class Message>
void mutate_as(Mutator& mutator, std::string& bytes) {
  Message message;
  message.ParseFromString(bytes);
  mutator.mutate(message);
  bytes = message.SerializeAsString();
}

void mutate_entry(Mutator& mutator, bool is_v1, Entries& entries) {
  const auto entry = entries.begin() + mutator.below(entries.size());
  if (mutator.one_in(16)) {
    entries.erase(entry);
  } else if (mutator.one_in(16)) {
    entries.insert(entry, Entries::value_type(mutator.pick(entries)));
  } else if (mutator.one_in(8)) {
    entry->first = with_mutated_bytes(entry->first);
  } else if (mutator.one_in(8)) {
    entry->second = with_mutated_bytes(entry->second);
  } else if (is_v1) {
    mutate_as<tensorflow::SavedTensorSlices>(mutator, entry->second);
  } else if (entry->first.empty()) {
    mutate_as<tensorflow::BundleHeaderProto>(mutator, entry->second);
  } else {
    mutate_as<tensorflow::BundleEntryProto>(mutator, entry->second);
  }
}

void repair_checksums(Entries& entries, std::string_view data) {
  for (auto& [key, value] : entries) {
    if (tensorflow::BundleEntryProto entry; !key.empty() && entry.ParseFromString(value)) {
      entry.set_crc32c(checksum_of(entry, data));
      value = entry.SerializeAsString();
    }
  }
}

}  // namespace

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  Mutator mutator(seed);
  const CheckpointInput input(as_bytes(data, size));
  Entries entries;
  if (input.kind != CheckpointInput::kStateFile && !mutator.one_in(16)) {
    is_accepted([&] {
      formats::TableReader(write_scratch("mutated", input.table))
          .for_each([&](std::string_view key, std::string_view value, uint64_t /*offset*/) {
            entries.emplace_back(key, value);
          });
    });
  }
  if (entries.empty()) {
    return LLVMFuzzerMutate(data, size, max_size);
  }
  const bool is_v1 = input.kind == CheckpointInput::kV1;
  const bool changes_data = !is_v1 && mutator.one_in(4);
  const std::string values = changes_data ? with_mutated_bytes(input.data) : std::string(input.data);
  if (!changes_data) {
    mutate_entry(mutator, is_v1, entries);
  }
  if (!is_v1 && !mutator.one_in(16)) {
    repair_checksums(entries, values);
  }
  return hand_over(static_cast<char>(input.kind) + table_of(mutator, entries) + values, data, size, max_size);
}

}  // namespace graphmill::fuzz
