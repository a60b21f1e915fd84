#include <leveldb/env.h>
#include <leveldb/table_builder.h>

#include "base/error.h"
#include "formats/checkpoint/table.h"

namespace graphmill::formats {
namespace {

constexpr size_t kBlockSize = size_t{256} << 10;

// An exception must not pass through LevelDB, so the first is kept until the table is finished.
class Sink final : public leveldb::WritableFile {
 public:
  explicit Sink(const std::string& path) : file_(path) {}

  leveldb::Status Append(const leveldb::Slice& bytes) override {
    try {
      file_.write({bytes.data(), bytes.size()});
    } catch (const Error&) {
      failure_ = std::current_exception();
      return leveldb::Status::IOError(file_.path());
    }
    return {};
  }
  leveldb::Status Close() override { return {}; }
  leveldb::Status Flush() override { return {}; }
  leveldb::Status Sync() override { return {}; }

  void finish() {
    if (failure_) {
      std::rethrow_exception(failure_);
    }
    file_.close();
  }

 private:
  OutputFile file_;
  std::exception_ptr failure_;
};

}  // namespace

void write_table(const std::string& path, const TableEntries& entries) {
  leveldb::Options options;
  options.compression = leveldb::kNoCompression;
  options.block_size = kBlockSize;
  Sink sink(path);
  leveldb::TableBuilder builder(options, &sink);
  for (const auto& [key, value] : entries) {
    builder.Add(key, value);
  }
  builder.Finish();
  sink.finish();
}

}  // namespace graphmill::formats
