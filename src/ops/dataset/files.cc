// Datasets of the lines, records or CSV rows of files.
#include "formats/csv.h"
#include "formats/lines.h"
#include "formats/records.h"
#include "ops/dataset/dataset_rules.h"

namespace graphmill::ops {
namespace {

using formats::Compression;

using Open = std::function<CursorPtr(const std::string& path, Compression compression)>;

// After an error it goes on with the next file, or with the same one if that error is `harmless`.
Recipe file_after_file(const Arguments& a, Open open, std::optional<ErrorCode> harmless = std::nullopt) {
  Tensor paths = a.tensor("filenames");
  if (paths.rank() > 1) {
    invalid("filenames must be a scalar or a vector, but its shape is ", paths.dims(), ".");
  }
  a.at_least(0, "buffer_size");
  Compression compression = formats::parse_compression(a.string("compression_type"));
  return {[=, open = std::move(open)](Pass /*pass*/) {
    return cursor_of([=, file = CursorPtr(), opened = int64_t{0}](Element& element, InterruptionCheck check) mutable {
      try {
        while (!file || !file->next(element, check)) {
          if (opened == paths.size()) {
            return false;
          }
          file = open(std::string(paths.string_at(opened++)), compression);
        }
        return true;
      } catch (const Error& error) {
        if (error.code != harmless) {
          file.reset();
        }
        throw;
      }
    });
  }};
}

// `read(bytes)` returns false at the end.
template <class Read>
CursorPtr strings_from(Read read) {
  return cursor_of([read = std::move(read)](Element& element, InterruptionCheck /*check*/) mutable {
    std::string bytes;
    if (!read(bytes)) {
      return false;
    }
    element = {Tensor(DType::kString, {})};
    element[0].set_string(0, std::move(bytes));
    return true;
  });
}

Recipe lines(const Arguments& a) {
  return file_after_file(a, [](const std::string& path, Compression compression) {
    return strings_from([reader = std::make_unique<formats::LineReader>(path, compression)](std::string& line) {
      return reader->next(line);
    });
  });
}

Recipe records(const Arguments& a) {
  return file_after_file(a, [](const std::string& path, Compression compression) {
    return strings_from([reader = std::make_unique<formats::RecordReader>(path, compression)](std::string& record) {
      return reader->read(record);
    });
  });
}

struct FixedLayout {
  uint64_t header;
  uint64_t record;
  uint64_t footer;
};

[[noreturn]] void refuse_layout(const std::string& path, uint64_t size, const FixedLayout& layout) {
  invalid("'", path, "' has ", size, " bytes, which is not a header of ", layout.header, ", a footer of ",
          layout.footer, " and a whole number of records of ", layout.record, ".");
}

CursorPtr fixed_records_of(const std::string& path, Compression compression, const FixedLayout& layout) {
  auto stream = std::make_unique<formats::InputStream>(path, compression);
  if (compression == Compression::kNone && stream->file().is_regular()) {
    uint64_t size = stream->file().size();
    if (size < layout.header + layout.footer || (size - layout.header - layout.footer) % layout.record != 0) {
      refuse_layout(path, size, layout);
    }
  }
  stream->skip(layout.header);
  // The size of a compressed file shows only at its end, so it stays a footer's length ahead.
  std::string ahead = stream->read_up_to(layout.footer);
  return strings_from([stream = std::move(stream), ahead, layout](std::string& record) mutable {
    std::string bytes = stream->read_up_to(layout.record);
    if (bytes.empty()) {
      return false;
    }
    if (bytes.size() < layout.record) {
      refuse_layout(stream->path(), stream->position(), layout);
    }
    record = ahead.empty() ? std::move(bytes) : ahead + bytes;
    ahead = record.substr(layout.record);
    record.resize(layout.record);
    return true;
  });
}

Recipe fixed_records(const Arguments& a) {
  FixedLayout layout{static_cast<uint64_t>(a.at_least(0, "header_bytes")),
                     static_cast<uint64_t>(a.at_least(1, "record_bytes")),
                     static_cast<uint64_t>(a.at_least(0, "footer_bytes"))};
  return file_after_file(a, [layout](const std::string& path, Compression compression) {
    return fixed_records_of(path, compression, layout);
  });
}

Recipe csv_rows(const Arguments& a) {
  formats::CsvDecoder decoder(
      {a.string("field_delim"), a.flag("use_quote_delim"), a.string("na_value"), a.tensor("select_cols").to_ints()},
      a.list("record_defaults"));
  auto open = [decoder, has_header = a.flag("header")](const std::string& path, Compression compression) {
    return cursor_of([reader = std::make_unique<formats::CsvReader>(path, compression, decoder, has_header)](
                         Element& element, InterruptionCheck /*check*/) { return reader->next(element); });
  };
  return file_after_file(a, open, ErrorCode::kInvalidArgument);
}

void add_files(OpRegistry& ops) {
  auto add = [&ops](const char* name, const std::string& inputs, Recipe (*make)(const Arguments&)) {
    add_dataset_op(ops, {.names = {name}, .inputs = inputs, .element_attrs = "", .is_stateful = true, .make = make});
  };
  const std::string inputs = "filenames: string, compression_type: string, buffer_size: int64";
  const std::string fixed =
      "filenames: string, header_bytes: int64, record_bytes: int64, footer_bytes: int64, buffer_size: int64";
  add("TextLineDataset", inputs, lines);
  add("TFRecordDataset", inputs, records);
  add("FixedLengthRecordDataset", fixed, fixed_records);
  add("FixedLengthRecordDatasetV2", fixed + ", compression_type: string", fixed_records);
  add_dataset_op(ops,
                 {.names = also_experimental("CSVDataset"),
                  .inputs = inputs + ", header: bool, field_delim: string, use_quote_delim: bool, na_value: string, "
                                     "select_cols: int64, record_defaults: output_types",
                  .where = "output_types: list float32 | float64 | int32 | int64 | string",
                  .element_attrs = kShapesAttr,
                  .is_stateful = true,
                  .make = csv_rows});
}

const OpFamily kFiles(add_files);

}  // namespace
}  // namespace graphmill::ops
