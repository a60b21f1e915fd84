#include "formats/csv.h"

#include <algorithm>

#include "base/error.h"
#include "formats/lines.h"
#include "formats/text_fields.h"

namespace graphmill::formats {
namespace {

constexpr char kQuote = '"';
constexpr size_t kNowhere = std::string_view::npos;

// Names the likely cause when a record has not split as it should.
std::string advice_for(std::string_view record, char delimiter) {
  if (record.find('\0') != kNowhere) {
    return " It holds zero bytes, as UTF-16 does; save the file as UTF-8.";
  }
  for (char other : {';', '\t', '|', ','}) {
    if (std::ranges::count(record, other) > std::ranges::count(record, delimiter)) {
      return text(" If its fields are separated by ", quotation({&other, 1}), ", pass that as field_delim.");
    }
  }
  return "";
}

// Follows the bytes of a record, to tell whether they are inside a quoted field.
class QuoteTracker {
 public:
  explicit QuoteTracker(const CsvFormat& format) : delimiter_(format.delimiter[0]), uses_quotes_(format.uses_quotes) {}

  bool is_inside() const { return is_inside_; }
  bool has_passed_field() const { return has_passed_field_; }
  void pass(char byte) {
    has_passed_field_ = has_passed_field_ || (byte == delimiter_ && !is_inside_);
    bool toggles = uses_quotes_ && byte == kQuote && (is_inside_ || may_open_);
    is_inside_ = is_inside_ != toggles;
    may_open_ = toggles || byte == delimiter_;  // A doubled quote closes the field and opens it again.
  }

 private:
  char delimiter_;
  bool uses_quotes_;
  bool is_inside_ = false;
  bool may_open_ = true;
  bool has_passed_field_ = false;
};

}  // namespace

CsvDecoder::CsvDecoder(CsvFormat format, std::vector<Tensor> defaults)
    : format_(std::move(format)), defaults_(std::move(defaults)) {
  if (format_.delimiter.size() != 1) {
    invalid("field_delim must be one byte, but is ", quotation(format_.delimiter), ".");
  }
  const std::vector<int64_t>& selected = format_.selected;
  if (!selected.empty() && (selected.size() != defaults_.size() || selected[0] < 0 ||
                            std::ranges::adjacent_find(selected, std::greater_equal<>()) != selected.end())) {
    invalid("select_cols must hold ", defaults_.size(), " rising column numbers, one for each default, but is ",
            selected, ".");
  }
  for (size_t i = 0; i < defaults_.size(); ++i) {
    if (defaults_[i].rank() > 1 || defaults_[i].size() > 1) {
      invalid("record_defaults[", i, "] must hold one value or none, but has shape ", defaults_[i].dims(), ".");
    }
  }
}

int64_t CsvDecoder::field_count() const {
  return format_.selected.empty() ? std::ssize(defaults_) : format_.selected.back() + 1;
}

std::vector<Tensor> CsvDecoder::make_columns(const Dims& dims) const {
  std::vector<Tensor> columns;
  columns.reserve(defaults_.size());
  for (const Tensor& fallback : defaults_) {
    columns.emplace_back(fallback.dtype(), dims);
  }
  return columns;
}

// Leaves `rest` empty or at the delimiter. The result lies in `unquoted` if it has to differ from the record's bytes.
std::string_view CsvDecoder::take_field(std::string_view& rest, std::string& unquoted, int64_t column) const {
  char delimiter = format_.delimiter[0];
  std::string_view whole = rest;
  if (!format_.uses_quotes || !rest.starts_with(kQuote)) {
    size_t end = 0;
    for (; end < rest.size() && rest[end] != delimiter; ++end) {
      if (rest[end] == kQuote && format_.uses_quotes) {
        invalid("column ", column, " has a quote but does not start with one: ", quotation(whole),
                ". Quote the whole field and double the quotes in it, or pass use_quote_delim=False.",
                advice_for(whole, delimiter));
      }
      if (rest[end] == '\n' || rest[end] == '\r') {
        invalid("column ", column, " has a line break but no quotes around it: ", quotation(whole), ".");
      }
    }
    rest.remove_prefix(end);
    return whole.substr(0, end);
  }
  unquoted.clear();
  for (bool is_first = true; rest.starts_with(kQuote); is_first = false) {
    size_t closing = rest.find(kQuote, 1);
    if (closing == kNowhere) {
      invalid("column ", column, " opens a quote that it never closes: ", quotation(whole),
              ". A quoted field that spans lines needs CsvDataset, not a reader of lines.");
    }
    unquoted += rest.substr(0, closing).substr(is_first ? 1 : 0);
    rest.remove_prefix(closing + 1);
  }
  if (!rest.empty() && rest[0] != delimiter) {
    invalid("column ", column, " goes on after its closing quote: ", quotation(whole), ".",
            advice_for(whole, delimiter));
  }
  return unquoted;
}

void CsvDecoder::require_field_count(std::string_view record) const {
  std::string unquoted;
  int64_t count = 0;
  for (std::string_view rest = record;; rest.remove_prefix(1)) {
    take_field(rest, unquoted, count++);
    if (rest.empty() || (!format_.selected.empty() && count > format_.selected.back())) {
      break;
    }
  }
  int64_t wanted = field_count();
  if (count != wanted) {
    invalid("it should have ", wanted, " fields, but has ", count, ": ", quotation(record), ".",
            advice_for(record, format_.delimiter[0]));
  }
}

void CsvDecoder::store(std::string_view field, int64_t column, const Tensor& fallback, const Tensor& into,
                       int64_t offset) const {
  if (!field.empty() && field != format_.missing_mark) {
    if (!store_field(field, into, offset)) {
      invalid("column ", column, " holds ", describe_bad_number(field, into.dtype()),
              " If that is a heading, skip the header; if it marks a missing value, pass it as na_value.");
    }
  } else if (fallback.size() == 1) {
    into.copy_from(offset, fallback, 0, 1);
  } else {
    invalid("column ", column, " is missing, and record_defaults has no value for it.");
  }
}

void CsvDecoder::decode(std::string_view record, const std::vector<Tensor>& columns, int64_t offset) const {
  std::string unquoted;
  std::string_view rest = record;
  size_t kept = 0;
  try {
    for (int64_t column = 0; kept < columns.size() && (column == 0 || !rest.empty()); ++column) {
      rest.remove_prefix(column == 0 ? 0 : 1);
      std::string_view field = take_field(rest, unquoted, column);
      if (format_.selected.empty() || format_.selected[kept] == column) {
        store(field, column, defaults_[kept], columns[kept], offset);
        ++kept;
      }
    }
  } catch (const Error&) {
    require_field_count(record);  // A wrong count is the likelier cause of a bad field.
    throw;
  }
  if (kept < columns.size() || (format_.selected.empty() && !rest.empty())) {
    require_field_count(record);
  }
}

CsvReader::CsvReader(std::string path, Compression compression, CsvDecoder decoder, bool has_header)
    : stream_(std::move(path), compression), decoder_(std::move(decoder)), is_wide_(decoder_.field_count() > 1) {
  start_text(stream_);
  if (has_header && !read_record()) {
    invalid(stream_.path(), " is empty, but should start with a header.");
  }
}

bool CsvReader::read_record() {
  record_.clear();
  record_line_ = next_line_;
  QuoteTracker quotes(decoder_.format());
  for (std::string_view bytes = stream_.peek(); !bytes.empty(); bytes = stream_.peek()) {
    size_t end = 0;
    for (; end < bytes.size() && (quotes.is_inside() || (bytes[end] != '\n' && bytes[end] != '\r')); ++end) {
      quotes.pass(bytes[end]);
      next_line_ += bytes[end] == '\n' ? 1 : 0;
    }
    record_ += bytes.substr(0, end);
    if (end == bytes.size()) {
      stream_.skip(end);
      continue;
    }
    bool is_return = bytes[end] == '\r';
    stream_.skip(end + 1);
    stream_.skip(is_return && stream_.peek().starts_with('\n') ? 1 : 0);
    ++next_line_;
    is_wide_ = is_wide_ || quotes.has_passed_field();
    return true;
  }
  if (quotes.is_inside()) {
    invalid(stream_.path(), ", line ", record_line_, ": a quote opens here and is not closed before the file ends.");
  }
  return !record_.empty();
}

bool CsvReader::next(std::vector<Tensor>& fields) {
  do {
    if (!read_record()) {
      return false;
    }
  } while (record_.empty() && is_wide_);
  fields = decoder_.make_columns({});
  try {
    decoder_.decode(record_, fields, 0);
  } catch (const Error& error) {
    fail(error.code, stream_.path(), ", line ", record_line_, ": ", error.message);
  }
  return true;
}

}  // namespace graphmill::formats
