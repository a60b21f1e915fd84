// Text files as people save them: with or without a byte-order mark, and whatever ends their lines.
#pragma once

#include <string>

#include "formats/stream.h"

namespace graphmill::formats {

// Reads past a UTF-8 byte-order mark at the start of `stream`. Refuses UTF-16 and UTF-32, with the fix.
void start_text(InputStream& stream);

// What becomes of a carriage return that does not end a line. TensorFlow's readers differ in that.
enum class InnerReturns { kDrop, kKeep };

// Lines end in LF or CRLF, and the last may end in neither. In a file with no LF at all they end in CR.
class LineReader {
 public:
  explicit LineReader(std::string path, Compression compression = Compression::kNone,
                      InnerReturns inner_returns = InnerReturns::kDrop);

  bool next(std::string& line);                         // Without its ending. False at the end of the file.
  int64_t line_number() const { return line_number_; }  // Of the line last read, from 1.
  const std::string& path() const { return stream_.path(); }

 private:
  bool next_up_to_return(std::string& line);

  InputStream stream_;
  InnerReturns inner_returns_;
  int64_t line_number_ = 0;
  std::string only_line_;  // All of a file that has no LF.
  size_t only_line_used_ = 0;
};

}  // namespace graphmill::formats
