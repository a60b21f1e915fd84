#include "data/record_sources.h"

#include "base/text.h"
#include "formats/lines.h"
#include "formats/records.h"

namespace graphmill::data {
namespace {

using formats::Compression;

class OneRecord final : public RecordSource {
 public:
  explicit OneRecord(Record record) : record_(std::move(record)) {}

  bool read(Record& record) override {
    record = std::move(record_);
    return !std::exchange(is_spent_, true);
  }
  bool is_spent() const override { return is_spent_; }

 private:
  Record record_;
  bool is_spent_ = false;
};

class TextLines final : public RecordSource {
 public:
  TextLines(const std::string& path, int64_t header_lines)
      : lines_(path, Compression::kNone, formats::InnerReturns::kKeep), header_lines_(header_lines) {}

  bool read(Record& record) override {
    while (lines_.next(record.value)) {
      if (lines_.line_number() > header_lines_) {
        record.key = text(lines_.path(), ":", lines_.line_number());
        return true;
      }
    }
    return false;
  }

 private:
  formats::LineReader lines_;
  int64_t header_lines_;
};

class TfRecords final : public RecordSource {
 public:
  TfRecords(const std::string& path, Compression compression) : reader_(path, compression) {}

  bool read(Record& record) override {
    record.key = text(reader_.path(), ":", reader_.offset());
    return reader_.read(record.value);
  }

 private:
  formats::RecordReader reader_;
};

// The end of a compressed file is not known in advance, so a record counts once a footer's worth follows it.
class FixedLengthRecords final : public RecordSource {
 public:
  FixedLengthRecords(const std::string& path, Compression compression, FixedLengthLayout layout)
      : stream_(path, compression), layout_(layout) {
    stream_.skip(layout.header_bytes);
  }

  bool read(Record& record) override {
    uint64_t wanted = static_cast<uint64_t>(layout_.record_bytes) + static_cast<uint64_t>(layout_.footer_bytes);
    window_ += stream_.read_up_to(wanted - window_.size());
    if (window_.size() < wanted) {
      return false;
    }
    record = {text(stream_.path(), ":", number_++), window_.substr(0, layout_.record_bytes)};
    auto hop = static_cast<uint64_t>(layout_.hop_bytes);
    stream_.skip(hop - std::min(hop, wanted));
    window_.erase(0, hop);
    return true;
  }

 private:
  formats::InputStream stream_;
  FixedLengthLayout layout_;
  std::string window_;
  int64_t number_ = 0;
};

}  // namespace

std::unique_ptr<RecordSource> one_record(Record record) { return std::make_unique<OneRecord>(std::move(record)); }

std::unique_ptr<RecordSource> text_lines(const std::string& path, int64_t header_lines) {
  return std::make_unique<TextLines>(path, header_lines);
}

std::unique_ptr<RecordSource> tf_records(const std::string& path, Compression compression) {
  return std::make_unique<TfRecords>(path, compression);
}

std::unique_ptr<RecordSource> fixed_length_records(const std::string& path, Compression compression,
                                                   FixedLengthLayout layout) {
  return std::make_unique<FixedLengthRecords>(path, compression, layout);
}

}  // namespace graphmill::data
