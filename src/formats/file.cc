#include "formats/file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "formats/file_system.h"
#include "formats/path.h"

namespace graphmill::formats {
namespace {

constexpr size_t kBufferBytes = size_t{8} << 10;

// The "e" of each mode keeps the file from child processes.
std::unique_ptr<std::FILE, FileCloser> open_or_fail(const std::string& path, const char* mode) {
  std::unique_ptr<std::FILE, FileCloser> file(std::fopen(local_path(path).c_str(), mode));
  if (!file) {
    fail_on_path(path, errno);
  }
  return file;
}

const char* stdio_mode(WriteMode mode) {
  if (mode == WriteMode::kAppend) {
    return "ae";
  }
  return mode == WriteMode::kMustBeNew ? "wxe" : "we";
}

struct stat status_of(std::FILE* file, const std::string& path) {
  struct stat status {};
  if (fstat(fileno(file), &status) != 0) {
    fail_on_path(path, errno);
  }
  return status;
}

[[noreturn]] void fail_as_too_short(const InputFile& file, uint64_t offset, uint64_t count) {
  fail_in_file(file.path(), offset, "The file is truncated: ", count, " bytes should follow, but it has only ",
               file.size(), " in all");
}

void write_in_place(const std::string& path, std::string_view contents) {
  OutputFile file(path);
  file.write(contents);
  file.close();
}

}  // namespace

void FileCloser::operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }

InputFile::InputFile(std::string path) : path_(std::move(path)), file_(open_or_fail(path_, "re")) {
  const mode_t kind = status_of(file_.get(), path_).st_mode;
  if (S_ISDIR(kind)) {
    fail_on_path(path_, EISDIR);
  }
  is_regular_ = S_ISREG(kind);
}

uint64_t InputFile::size() const { return status_of(file_.get(), path_).st_size; }

size_t InputFile::read_at(uint64_t offset, std::span<char> into) const {
  const int descriptor = fileno(file_.get());
  size_t done = 0;
  while (done < into.size()) {
    const std::span<char> rest = into.subspan(done);
    const ssize_t count = is_regular_ ? pread(descriptor, rest.data(), rest.size(), static_cast<off_t>(offset + done))
                                      : read(descriptor, rest.data(), rest.size());
    if (count == 0) {
      break;
    }
    if (count > 0) {
      done += count;
    } else if (errno != EINTR) {
      fail_on_path(path_, errno);
    }
  }
  return done;
}

void InputFile::read_exactly(uint64_t offset, std::span<char> into) const {
  if (offset > INT64_MAX - into.size() || read_at(offset, into) < into.size()) {
    fail_as_too_short(*this, offset, into.size());
  }
}

std::string InputFile::read_exactly(uint64_t offset, uint64_t count) const {
  const uint64_t total = size();
  if (offset > total || count > total - offset) {
    fail_as_too_short(*this, offset, count);
  }
  std::string bytes(count, '\0');
  read_exactly(offset, bytes);
  return bytes;
}

OutputFile::OutputFile(std::string path, WriteMode mode)
    : path_(std::move(path)), file_(open_or_fail(path_, stdio_mode(mode))) {
  if (mode == WriteMode::kAppend) {
    position_ = status_of(file_.get(), path_).st_size;
  }
}

OutputFile::~OutputFile() {
  try {
    close();
  } catch (const Error& error) {
    static_cast<void>(std::fprintf(stderr, "graphmill could not finish writing %s\n", error.what()));
  }
}

void OutputFile::require_writable() const {
  if (!file_) {
    fail(ErrorCode::kFailedPrecondition, "'", path_, "' was closed, so nothing more can be written to it");
  }
  if (error_number_ != 0) {
    fail_on_path(path_, error_number_);
  }
}

void OutputFile::put(std::string_view bytes) {
  while (!bytes.empty()) {
    if (const ssize_t count = ::write(fileno(file_.get()), bytes.data(), bytes.size()); count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno != EINTR) {
      error_number_ = errno;
      fail_on_path(path_, error_number_);
    }
  }
}

void OutputFile::write(std::string_view bytes) {
  require_writable();
  writer_ = ProcessMark();
  if (buffer_.size() + bytes.size() > kBufferBytes) {
    flush();
  }
  if (bytes.size() > kBufferBytes) {
    put(bytes);
  } else {
    buffer_ += bytes;
  }
  position_ += bytes.size();
}

void OutputFile::flush() {
  require_writable();
  if (needs_finishing()) {
    put(buffer_);
    buffer_.clear();
  }
}

void OutputFile::close() {
  if (!needs_finishing()) {
    file_.reset();
    return;
  }
  flush();
  if (std::fclose(file_.release()) != 0) {
    fail_on_path(path_, errno);
  }
}

std::string read_file(const std::string& path) {
  const InputFile file(path);
  // The size is only a hint: a pipe has none, and a log may grow. Falling short of the spare byte shows the end.
  std::string contents(file.size() + 1, '\0');
  size_t size = file.read_at(0, contents);
  while (size == contents.size()) {
    contents.resize(2 * size);
    size += file.read_at(size, std::span(contents).subspan(size));
  }
  contents.resize(size);
  return contents;
}

void write_file(const std::string& path, std::string_view contents) {
  rewrite_file(path, [contents](const std::string& draft) { write_in_place(draft, contents); });
}

void write_file_atomically(const std::string& path, std::string_view contents) {
  replace_file(path, [contents](const std::string& draft) { write_in_place(draft, contents); });
}

}  // namespace graphmill::formats
