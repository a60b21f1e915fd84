// Open files. Every failure raises TensorFlow's error class, with the path.
#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/forking.h"

namespace graphmill::formats {

struct FileCloser {
  void operator()(std::FILE* file) const;
};

// Unbuffered: see InputStream for many small reads.
class InputFile {
 public:
  explicit InputFile(std::string path);

  const std::string& path() const { return path_; }
  uint64_t size() const;  // As it is now; 0 for a pipe.
  bool is_regular() const { return is_regular_; }

  // Fills `into` from `offset`, and falls short only at the end. Threads may share this. A pipe ignores the offset.
  size_t read_at(uint64_t offset, std::span<char> into) const;
  // These raise DataLoss if the file is too short, the second before it allocates.
  void read_exactly(uint64_t offset, std::span<char> into) const;
  std::string read_exactly(uint64_t offset, uint64_t count) const;

 private:
  std::string path_;
  std::unique_ptr<std::FILE, FileCloser> file_;
  bool is_regular_ = false;
};

enum class WriteMode { kTruncate, kAppend, kMustBeNew };

// Buffered. The destructor closes too, but only close() can report a full disk. Once a write has failed, so do all
// later ones, which would leave a gap.
class OutputFile {
 public:
  explicit OutputFile(std::string path, WriteMode mode = WriteMode::kTruncate);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  const std::string& path() const { return path_; }
  uint64_t position() const { return position_; }
  // Not once it is closed or has failed. In a forked child it is the parent's to finish, until the child writes to it.
  bool needs_finishing() const { return file_ && error_number_ == 0 && !writer_.is_inherited(); }

  void write(std::string_view bytes);
  void flush();  // To the system: other readers see the bytes, and they outlive this process.
  void close();  // May be called again.

 private:
  void require_writable() const;
  void put(std::string_view bytes);

  std::string path_;
  std::unique_ptr<std::FILE, FileCloser> file_;
  std::string buffer_;  // Not that of stdio, which a forked child would write again as it exits.
  uint64_t position_ = 0;
  int error_number_ = 0;
  ProcessMark writer_;
};

std::string read_file(const std::string& path);
// After a kill, a full disk or a power cut, a file that was there holds either what it held or all of `contents`. The
// first writes into whatever `path` leads to, as rewrite_file does. The second puts a new file in the place of it.
void write_file(const std::string& path, std::string_view contents);
void write_file_atomically(const std::string& path, std::string_view contents);

}  // namespace graphmill::formats
