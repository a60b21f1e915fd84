// TFRecord and event files, plain or compressed, and files of fixed-length records.
#include <map>

#include "data/record_sources.h"
#include "formats/crc32c.h"
#include "formats/little_endian.h"
#include "formats/records.h"
#include "support.h"

namespace graphmill::fuzz {
namespace {

using formats::Compression;

enum Flag { kRepairs = 1, kPacks = 2, kFixedLength = 4, kAllFlags = 8 };

// Gives every length, and every record that is whole, a valid checksum.
std::string repaired(std::string_view file) {
  constexpr size_t kLengthBytes = sizeof(uint64_t);
  std::string sound;
  auto copy_with_checksum = [&](size_t count) {
    sound += file.substr(0, count);
    formats::append_number(sound, formats::masked_crc32c(file.substr(0, count)));
    file.remove_prefix(std::min(count + sizeof(uint32_t), file.size()));
  };
  while (file.size() >= kLengthBytes) {
    const auto length = formats::number_at<uint64_t>(file, 0);
    copy_with_checksum(kLengthBytes);
    if (length > file.size()) {
      break;
    }
    copy_with_checksum(length);
  }
  return sound.append(file);
}

void read_records(const std::string& path, Compression compression) {
  formats::RecordReader reader(path, compression);
  std::map<uint64_t, std::string> by_offset;
  std::string record;
  auto read_all = [&] {
    for (uint64_t offset = reader.offset(); reader.read(record); offset = reader.offset()) {
      by_offset[offset] = record;
    }
  };
  const bool is_sound = is_accepted(read_all);
  require(is_accepted(read_all) == is_sound, "a reader stays at a damaged record");
  if (!by_offset.empty()) {
    const auto& [offset, middle] = *std::next(by_offset.begin(), std::ssize(by_offset) / 2);
    reader.seek(offset);
    require(is_accepted([&] { reader.read(record); }) && record == middle, "a record reads the same again");
  }
}

void read_fixed_lengths(const std::string& path, Compression compression) {
  const auto source = data::fixed_length_records(
      path, compression, {.header_bytes = 3, .record_bytes = 200, .footer_bytes = 2, .hop_bytes = 5000});
  for (data::Record record; source->read(record);) {
    require(record.value.size() == 200, "a record has the length that was asked for");
  }
}

void read(std::string_view input) {
  const auto compression = static_cast<Compression>(take_option(input, 3));
  const int flags = take_option(input, kAllFlags);
  const std::string contents = (flags & kRepairs) != 0 ? repaired(input) : std::string(input);
  const std::string path = write_scratch("records", (flags & kPacks) != 0 ? "" : contents);
  // Changed bytes seldom unpack, so this gets damaged records into a sound stream.
  if ((flags & kPacks) != 0) {
    formats::OutputStream packed(path, compression, {.level = 1, .window_bits = 9, .memory_level = 1},
                                 formats::WriteMode::kAppend);
    packed.write(contents);
    packed.close();
  }
  ((flags & kFixedLength) != 0 ? read_fixed_lengths : read_records)(path, compression);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  is_accepted([&] { read(as_bytes(data, size)); });
  return 0;
}

}  // namespace graphmill::fuzz
