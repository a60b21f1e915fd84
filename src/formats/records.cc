#include "formats/records.h"

#include "formats/crc32c.h"
#include "formats/path.h"

namespace graphmill::formats {
namespace {

static_assert(std::endian::native == std::endian::little);

// A longer record is compared with the size of its file before it is read, which costs a system call.
constexpr uint64_t kWorthAskingBytes = uint64_t{1} << 20;

struct [[gnu::packed]] Header {
  uint64_t length;
  uint32_t length_checksum;
};

template <class Plain>
std::span<char> room_of(Plain& value) {
  return {reinterpret_cast<char*>(&value), sizeof(value)};
}

template <class Plain>
std::string_view bytes_of(const Plain& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

uint32_t checksum_of_length(uint64_t length) { return masked_crc32c(bytes_of(length)); }

}  // namespace

void RecordReader::fail_in_header(const char* kind, const std::string& reason) const {
  if (offset_ == 0) {
    check_compression(stream_.file(), stream_.compression());
  }
  fail_in_file(path(), offset_, kind, " record at ", offset_, ": ", reason,
               offset_ == 0 ? ". This may not be a TFRecord file" : "");
}

bool RecordReader::read(std::string& record) {
  stream_.seek(offset_);
  Header header{};
  const size_t header_bytes = stream_.read(room_of(header));
  if (header_bytes == 0) {
    return false;
  }
  if (header_bytes < sizeof(header)) {
    fail_in_header("truncated", "the file ends inside its header");
  }
  const uint64_t length = header.length;
  if (header.length_checksum != checksum_of_length(length)) {
    fail_in_header("corrupted", "its length fails its checksum");
  }
  if (length > kMaxRecordBytes) {
    fail_in_header("corrupted", text("it claims ", length, " bytes, and the limit is ", kMaxRecordBytes));
  }

  uint32_t checksum = 0;
  const uint64_t start = stream_.position();
  const auto require_end = [&](uint64_t end) {
    if (end < start + length + sizeof(checksum)) {
      fail_in_file(path(), offset_, "truncated record at ", offset_, ": it takes ", length + sizeof(checksum),
                   " bytes after its header, but the file ends after ", std::max(end, start) - start);
    }
  };
  if (length > kWorthAskingBytes && stream_.compression() == Compression::kNone && stream_.file().is_regular()) {
    require_end(stream_.file().size());
  }
  record = stream_.read_up_to(length);
  if (record.size() == length) {
    stream_.read(room_of(checksum));
  }
  require_end(stream_.position());
  if (checksum != masked_crc32c(record)) {
    fail_in_file(path(), offset_, "corrupted record at ", offset_, ": its ", length, " bytes fail their checksum");
  }
  offset_ = stream_.position();
  return true;
}

void RecordWriter::write(std::string_view record) {
  if (record.size() > kMaxRecordBytes) {
    invalid("A record of '", path(), "' can have at most ", kMaxRecordBytes, " bytes, but this one has ",
            record.size());
  }
  if (!writer_) {
    writer_.emplace();
  } else if (writer_->is_inherited()) {
    fail(ErrorCode::kFailedPrecondition, "This process is a forked child, and its parent has begun to write '", path(),
         "'.\nFix: open a writer, for a file of its own, in the child.");
  }
  stream_.write(bytes_of(Header{record.size(), checksum_of_length(record.size())}));
  stream_.write(record);
  stream_.write(bytes_of(masked_crc32c(record)));
}

std::string framed_record(std::string_view record) {
  return text(bytes_of(Header{record.size(), checksum_of_length(record.size())}), record,
              bytes_of(masked_crc32c(record)));
}

}  // namespace graphmill::formats
