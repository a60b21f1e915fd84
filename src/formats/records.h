// TFRecord files, which event logs are too. Each record is its length (8 bytes, little-endian), that length's masked
// CRC-32C, its bytes, and their masked CRC-32C.
#pragma once

#include <optional>

#include "formats/stream.h"

namespace graphmill::formats {

// A protocol buffer, which is what records hold, cannot be longer.
inline constexpr uint64_t kMaxRecordBytes = (uint64_t{1} << 31) - 1;

class RecordReader {
 public:
  explicit RecordReader(std::string path, Compression compression = Compression::kNone)
      : stream_(std::move(path), compression) {}

  const std::string& path() const { return stream_.path(); }
  uint64_t offset() const { return offset_; }  // Of the next record, in unpacked bytes.
  void seek(uint64_t offset) { offset_ = offset; }

  // False at the end. Raises DataLoss at a truncated or corrupt record, and stays there: it can be tried again once
  // its writer has finished it.
  bool read(std::string& record);

 private:
  [[noreturn]] void fail_in_header(const char* kind, const std::string& reason) const;

  InputStream stream_;
  uint64_t offset_ = 0;
};

class RecordWriter {
 public:
  explicit RecordWriter(std::string path, Compression compression = Compression::kNone,
                        const DeflateOptions& options = {}, WriteMode mode = WriteMode::kTruncate)
      : stream_(std::move(path), compression, options, mode) {}

  const std::string& path() const { return stream_.path(); }

  void write(std::string_view record);
  void flush() { stream_.flush(); }
  void close() { stream_.close(); }

 private:
  OutputStream stream_;
  std::optional<ProcessMark> writer_;  // From the first record on.
};

// The bytes that stand for a record in a file with no compression.
std::string framed_record(std::string_view record);

}  // namespace graphmill::formats
