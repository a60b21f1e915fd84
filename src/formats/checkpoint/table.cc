#include "formats/checkpoint/table.h"

#include <google/protobuf/io/coded_stream.h>
#include <leveldb/env.h>
#include <leveldb/iterator.h>
#include <leveldb/table.h>
#include <leveldb/table_builder.h>

#include <mutex>

#include "formats/file.h"
#include "formats/path.h"

namespace graphmill::formats {
namespace {

// The footer has the handles of the meta-index and of the index, padding, and the magic number.
constexpr size_t kFooterSize = 48;
constexpr std::string_view kMagic = "\x57\xfb\x80\x8b\x24\x75\x47\xdb";
constexpr size_t kBlockTrailerSize = 5;
constexpr size_t kBlockSize = size_t{256} << 10;

std::string_view view_of(const leveldb::Slice& slice) { return {slice.data(), slice.size()}; }

// A file, and after it some bytes that are only in memory.
class Source final : public leveldb::RandomAccessFile {
 public:
  explicit Source(const std::string& path) : file(path), size(file.size()) {}

  leveldb::Status Read(uint64_t offset, size_t count, leveldb::Slice* result, char* scratch) const override {
    try {
      if (offset >= size) {
        count = appendix.copy(scratch, count, offset - size);
      } else {
        latest_offset = offset;
        file.read_exactly(offset, std::span(scratch, count));
      }
    } catch (const Error& error) {
      return leveldb::Status::IOError(error.message);
    }
    *result = {scratch, count};
    return {};
  }

  void check(const leveldb::Status& status) const {
    if (!status.ok()) {
      fail_in_file(file.path(), latest_offset, "The checkpoint is damaged. ", status.ToString());
    }
  }

  // Takes an offset and a size from the front of `bytes`, and refuses a block that is not in the file.
  std::string_view take_handle(std::string_view& bytes) const {
    google::protobuf::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(bytes.data()),
                                                 static_cast<int>(bytes.size()));
    uint64_t offset = 0;
    uint64_t count = 0;
    if (!input.ReadVarint64(&offset) || !input.ReadVarint64(&count) || offset > size || count > size - offset ||
        size - offset - count < kBlockTrailerSize) {
      fail_in_file(file.path(), latest_offset, "The checkpoint is damaged: it claims a block of ", count,
                   " bytes at offset ", offset, ", but has ", size, " bytes in all");
    }
    const std::string_view handle = bytes.substr(0, input.CurrentPosition());
    bytes.remove_prefix(handle.size());
    return handle;
  }

  InputFile file;
  uint64_t size;
  std::string appendix;
  mutable uint64_t latest_offset = 0;
};

std::unique_ptr<leveldb::Table> open_table(Source& source) {
  leveldb::Options options;
  options.paranoid_checks = source.appendix.empty();
  leveldb::Table* table = nullptr;
  source.check(leveldb::Table::Open(options, &source, source.size + source.appendix.size(), &table));
  return std::unique_ptr<leveldb::Table>(table);
}

std::unique_ptr<leveldb::Iterator> iterate(const leveldb::Table& table) {
  leveldb::ReadOptions options;
  options.verify_checksums = true;
  return std::unique_ptr<leveldb::Iterator>(table.NewIterator(options));
}

void visit_all(const leveldb::Table& table, const Source& source, TableReader::Visit visit) {
  const auto entries = iterate(table);
  for (entries->SeekToFirst(); entries->Valid() && entries->status().ok(); entries->Next()) {
    visit(view_of(entries->key()), view_of(entries->value()), source.latest_offset);
  }
  source.check(entries->status());
}

// The end of a table whose one data block is the block with this handle.
std::string table_ending_for(std::string_view handle, uint64_t offset) {
  std::string ending = {0, 1, static_cast<char>(handle.size()), '\xff'};
  ending += handle;
  ending += {0, 0, 0, 0, 1, 0, 0, 0};  // One restart point, at the start.
  const size_t block_size = ending.size();
  ending.append(kBlockTrailerSize, '\0');
  std::string footer(kFooterSize - kMagic.size(), '\0');
  using google::protobuf::io::CodedOutputStream;
  auto* index_handle = reinterpret_cast<uint8_t*>(footer.data()) + 2;
  CodedOutputStream::WriteVarint64ToArray(block_size, CodedOutputStream::WriteVarint64ToArray(offset, index_handle));
  return text(ending, footer, kMagic);
}

// LevelDB allocates whatever size a handle claims, and does not show its handles. So the index is first read as the
// data of another table, whose values they then are.
void check_handles(Source& source) {
  source.latest_offset = source.size - std::min<uint64_t>(source.size, kFooterSize);
  const std::string footer = source.file.read_exactly(source.latest_offset, source.size - source.latest_offset);
  if (footer.size() < kFooterSize || !footer.ends_with(kMagic)) {
    fail_in_file(source.file.path(), source.latest_offset,
                 "Unable to open table file: it does not end as a checkpoint does, so it is cut short or is a file of "
                 "another kind");
  }
  std::string_view handles = footer;
  source.take_handle(handles);
  source.appendix = table_ending_for(source.take_handle(handles), source.size);
  visit_all(*open_table(source), source, [&](std::string_view /*key*/, std::string_view handle, uint64_t /*offset*/) {
    source.take_handle(handle);
  });
  source.appendix.clear();
}

// An exception must not pass through LevelDB, so the first is kept until the table is finished.
class Sink final : public leveldb::WritableFile {
 public:
  explicit Sink(const std::string& path) : file_(path) {}

  leveldb::Status Append(const leveldb::Slice& bytes) override {
    try {
      file_.write(view_of(bytes));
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

struct TableReader::State {
  explicit State(const std::string& path) : source(path) {}

  Source source;
  std::unique_ptr<leveldb::Table> table;
  std::mutex mutex;  // For the source's latest offset.
};

TableReader::TableReader(const std::string& path) : state_(std::make_unique<State>(path)) {
  check_handles(state_->source);
  state_->table = open_table(state_->source);
}

TableReader::TableReader(TableReader&& other) noexcept = default;
TableReader& TableReader::operator=(TableReader&& other) noexcept = default;
TableReader::~TableReader() = default;

const std::string& TableReader::path() const { return state_->source.file.path(); }

void TableReader::for_each(Visit visit) const {
  const std::lock_guard lock(state_->mutex);
  visit_all(*state_->table, state_->source, visit);
}

void TableReader::find(std::string_view key, Visit visit) const {
  const std::lock_guard lock(state_->mutex);
  const auto entry = iterate(*state_->table);
  entry->Seek({key.data(), key.size()});
  state_->source.check(entry->status());
  if (!entry->Valid() || view_of(entry->key()) != key) {
    fail_in_file(path(), state_->source.latest_offset, "The checkpoint is damaged: an entry that it lists is missing");
  }
  visit(key, view_of(entry->value()), state_->source.latest_offset);
}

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
