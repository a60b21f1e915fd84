// Open files. Every failure raises TensorFlow's error class, with the path.
#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <span>
#include <string>
#include <string_view>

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

// Buffered. The destructor closes too, but only close() can report a full disk.
class OutputFile {
 public:
  explicit OutputFile(std::string path, WriteMode mode = WriteMode::kTruncate);

  const std::string& path() const { return path_; }
  uint64_t position() const { return position_; }

  void write(std::string_view bytes);
  void flush();  // To the system: other readers see the bytes, and they outlive this process.
  void sync();   // To the disk: they outlive a power cut.
  void close();  // May be called again.

 private:
  std::FILE* open_file() const;

  std::string path_;
  std::unique_ptr<std::FILE, FileCloser> file_;
  uint64_t position_ = 0;
};

std::string read_file(const std::string& path);
void write_file(const std::string& path, std::string_view contents);
// After a kill, a power cut or a full disk, `path` holds either what it held before or all of `contents`.
void write_file_atomically(const std::string& path, std::string_view contents);

}  // namespace graphmill::formats
