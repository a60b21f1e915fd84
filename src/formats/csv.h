// Comma-separated values, as in RFC 4180: finding a file's records, and turning a record into typed fields.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/tensor.h"
#include "formats/stream.h"

namespace graphmill::formats {

struct CsvFormat {
  std::string delimiter = ",";  // One byte.
  bool uses_quotes = true;
  std::string missing_mark;       // A field that reads so is missing, like an empty one.
  std::vector<int64_t> selected;  // The columns to keep, in rising order. Empty keeps all.
};

class CsvDecoder {
 public:
  // Each kept column has a default, which gives its dtype. One with no element makes the column required.
  CsvDecoder(CsvFormat format, std::vector<Tensor> defaults);

  const CsvFormat& format() const { return format_; }
  int64_t field_count() const;  // That a record must have; with selected columns, at least.
  std::vector<Tensor> make_columns(const Dims& dims) const;
  // Sets element `offset` of each column. A refusal is InvalidArgument, whose message follows a place: "line 3: ...".
  void decode(std::string_view record, const std::vector<Tensor>& columns, int64_t offset) const;

 private:
  std::string_view take_field(std::string_view& rest, std::string& unquoted, int64_t column) const;
  void store(std::string_view field, int64_t column, const Tensor& fallback, const Tensor& into, int64_t offset) const;
  void require_field_count(std::string_view record) const;

  CsvFormat format_;
  std::vector<Tensor> defaults_;
};

// Records end in LF, CRLF or CR, outside quotes. A blank line is skipped, unless the file has one column.
class CsvReader {
 public:
  CsvReader(std::string path, Compression compression, CsvDecoder decoder, bool has_header);

  // A scalar for each column, or false at the end. After a refusal, the next call reads the next record.
  bool next(std::vector<Tensor>& fields);

 private:
  bool read_record();

  InputStream stream_;
  CsvDecoder decoder_;
  bool is_wide_;  // Whether records have several fields, even if only the first is kept.
  std::string record_;
  int64_t record_line_ = 0;
  int64_t next_line_ = 1;
};

}  // namespace graphmill::formats
