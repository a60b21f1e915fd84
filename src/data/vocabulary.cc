#include "data/vocabulary.h"

#include <numeric>
#include <optional>

#include "base/error.h"
#include "formats/lines.h"
#include "formats/text_fields.h"

namespace graphmill::data {
namespace {

using formats::quotation;

std::vector<std::string> read_lines(const std::string& path, int64_t size) {
  formats::LineReader reader(path, formats::Compression::kNone, formats::InnerReturns::kKeep);
  std::vector<std::string> lines;
  for (std::string line; std::ssize(lines) != size && reader.next(line);) {
    if (line.empty()) {
      continue;  // Blank lines shift no id if nothing follows them.
    }
    if (reader.line_number() != std::ssize(lines) + 1) {
      invalid(path, ", line ", lines.size() + 1, " is empty. Remove it; each line of a vocabulary is an entry.");
    }
    // A vocabulary of bytes may start with the zero byte, alone or with a count.
    if (lines.empty() && line.size() > 1 && line.ends_with('\0')) {
      invalid(path, " has zero bytes in its first line, as UTF-16 does. Save it as UTF-8.");
    }
    lines.push_back(line);
  }
  if (size >= 0 && std::ssize(lines) < size) {
    invalid("vocab_size is ", size, ", but ", path, " has only ", lines.size(), " lines.");
  }
  if (lines.empty()) {
    fail(reader.line_number() == 0 ? ErrorCode::kOutOfRange : ErrorCode::kInvalidArgument, "the vocabulary ", path,
         " has no entries.");
  }
  return lines;
}

std::optional<std::string_view> field_of(std::string_view line, int64_t column, char delimiter) {
  for (int64_t i = 0; i < column; ++i) {
    size_t end = line.find(delimiter);
    if (end == std::string_view::npos) {
      return std::nullopt;
    }
    line.remove_prefix(end + 1);
  }
  return column == VocabularyFormat::kWholeLine ? line : line.substr(0, line.find(delimiter));
}

Tensor read_column(const std::string& path, const std::vector<std::string>& lines, int64_t column, DType dtype,
                   const std::string& delimiter) {
  Tensor result(dtype, {std::ssize(lines)});
  if (column == VocabularyFormat::kLineNumber) {
    if (dtype != DType::kInt64) {
      invalid("line numbers are int64, but the table holds ", dtype, " in their place.");
    }
    std::iota(result.elements<int64_t>().begin(), result.elements<int64_t>().end(), 0);
    return result;
  }
  for (int64_t i = 0; i < result.size(); ++i) {
    std::optional<std::string_view> field = field_of(lines[i], column, delimiter[0]);
    if (!field) {
      invalid(path, ", line ", i + 1, " has no column ", column, " when it is cut at the delimiter ",
              quotation(delimiter), ": ", quotation(lines[i]), ".");
    }
    if (!formats::store_field(*field, result, i)) {
      invalid(path, ", line ", i + 1, " holds ", formats::describe_bad_number(*field, dtype));
    }
  }
  return result;
}

}  // namespace

void fill_from_file(LookupTable& table, const std::string& path, const VocabularyFormat& format) {
  if (format.delimiter.size() != 1) {
    invalid("the delimiter must be one byte, but is ", quotation(format.delimiter), ".");
  }
  std::vector<std::string> lines = read_lines(path, format.size);
  table.fill({read_column(path, lines, format.key_column, table.key_type().dtype, format.delimiter),
              read_column(path, lines, format.value_column, table.value_type().dtype, format.delimiter)},
             [&](int64_t entry) { return text(path, ", line ", entry + 1); });
}

}  // namespace graphmill::data
