#include "formats/lines.h"

#include "base/error.h"
#include "formats/text_fields.h"

namespace graphmill::formats {

void start_text(InputStream& stream) {
  using namespace std::string_view_literals;
  std::string start = stream.read_up_to(4);
  for (std::string_view mark : {"\xff\xfe"sv, "\xfe\xff"sv, "\0\0\xfe\xff"sv}) {
    if (start.starts_with(mark)) {
      invalid(stream.path(), " starts with the byte-order mark of UTF-16 or UTF-32. Save it as UTF-8.");
    }
  }
  if (stream.compression() == Compression::kNone && start.starts_with("\x1f\x8b\x08")) {
    check_compression(stream.file(), Compression::kNone);
  }
  stream.seek(start.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

LineReader::LineReader(std::string path, Compression compression, InnerReturns inner_returns)
    : stream_(std::move(path), compression), inner_returns_(inner_returns) {
  start_text(stream_);
}

bool LineReader::next(std::string& line) {
  if (!only_line_.empty()) {
    return next_up_to_return(line);
  }
  if (!stream_.read_line(line)) {
    return false;
  }
  bool is_ended = line.ends_with('\n');
  if (!is_ended && line_number_ == 0) {
    only_line_.swap(line);
    return next_up_to_return(line);
  }
  line.resize(line.find_last_not_of("\r\n") + 1);
  if (inner_returns_ == InnerReturns::kDrop && line.find('\r') != std::string::npos) {
    std::erase(line, '\r');
  }
  if (!is_ended && line.empty()) {
    return false;
  }
  ++line_number_;
  return true;
}

bool LineReader::next_up_to_return(std::string& line) {
  if (only_line_used_ >= only_line_.size()) {
    return false;
  }
  line.assign(only_line_, only_line_used_, only_line_.find('\r', only_line_used_) - only_line_used_);
  only_line_used_ += line.size() + 1;
  ++line_number_;
  return true;
}

}  // namespace graphmill::formats
