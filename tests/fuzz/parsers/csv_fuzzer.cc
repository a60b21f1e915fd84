// CSV files, read as CsvDataset does, or line by line as decode_csv gets them.
#include <algorithm>
#include <array>

#include "formats/csv.h"
#include "formats/lines.h"
#include "support.h"

namespace graphmill::fuzz {
namespace {

enum Flag { kByLines = 1, kNoQuotes = 2, kHeader = 4, kSelects = 8, kMissingMark = 16, kTabs = 32, kAllFlags = 64 };

constexpr std::array kDTypes = {DType::kString, DType::kInt32, DType::kInt64, DType::kFloat32, DType::kFloat64};
constexpr int kMostColumns = 4;

// Takes the number of columns, and then for each its dtype and whether it has a default.
formats::CsvDecoder take_decoder(std::string_view& input, int flags) {
  formats::CsvFormat format{.delimiter = (flags & kTabs) != 0 ? "\t" : ",",
                            .uses_quotes = (flags & kNoQuotes) == 0,
                            .missing_mark = (flags & kMissingMark) != 0 ? "NA" : ""};
  std::vector<Tensor> defaults;
  for (int i = 0, count = take_option(input, kMostColumns) + 1; i < count; ++i) {
    const int column = take_option(input, 2 * kDTypes.size());
    defaults.push_back(Tensor::zeros(kDTypes[column / 2], {column % 2}));
    if ((flags & kSelects) != 0) {
      format.selected.push_back(2 * i);
    }
  }
  return {std::move(format), std::move(defaults)};
}

void read(std::string_view input) {
  const int flags = take_option(input, kAllFlags);
  const formats::CsvDecoder decoder = take_decoder(input, flags);
  const std::string path = write_scratch("table.csv", input);
  std::vector<Tensor> fields = decoder.make_columns({});
  if ((flags & kByLines) != 0) {
    const auto returns = (flags & kHeader) != 0 ? formats::InnerReturns::kKeep : formats::InnerReturns::kDrop;
    formats::LineReader lines(path, formats::Compression::kNone, returns);
    for (std::string line; lines.next(line);) {
      is_accepted([&] { decoder.decode(line, fields, 0); });
    }
    return;
  }
  formats::CsvReader reader(path, formats::Compression::kNone, decoder, (flags & kHeader) != 0);
  size_t records = 0;
  for (bool has_more = true; has_more; ++records) {
    require(records <= input.size(), "a refused record is passed over");
    if (is_accepted([&] { has_more = reader.next(fields); })) {
      std::ranges::for_each(fields, look_at);
    }
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  is_accepted([&] { read(as_bytes(data, size)); });
  return 0;
}

}  // namespace graphmill::fuzz
