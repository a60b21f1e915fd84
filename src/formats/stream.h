// Buffered reading and writing from start to end, plain or compressed. One thread at a time may use a stream.
#pragma once

#include <optional>

#include "formats/compression.h"
#include "formats/file.h"

namespace graphmill::formats {

// Positions and counts are in unpacked bytes. A read that met the end may be tried again once the file has grown.
class InputStream {
 public:
  explicit InputStream(std::string path, Compression compression = Compression::kNone);

  const std::string& path() const { return file_.path(); }
  const InputFile& file() const { return file_; }
  Compression compression() const { return compression_; }
  uint64_t position() const { return buffer_position_ + consumed_; }

  // The next bytes, without consuming them: some, unless the stream has ended. Any other call invalidates them.
  std::string_view peek();
  bool at_end() { return peek().empty(); }

  // These fall short only at the end.
  size_t read(std::span<char> into);
  std::string read_up_to(uint64_t count);  // Allocates as bytes arrive, so `count` may come from the file.
  uint64_t skip(uint64_t count);

  // Reads through the next '\n', which `line` keeps (a last line may have none). False at the end.
  bool read_line(std::string& line);
  // Stops at the end of a compressed stream, and unpacks it again to go backwards.
  void seek(uint64_t position);

 private:
  size_t read_unbuffered(std::span<char> into);

  InputFile file_;
  Compression compression_;
  std::optional<Inflater> inflater_;
  std::string buffer_;
  uint64_t buffer_position_ = 0;
  size_t filled_ = 0;
  size_t consumed_ = 0;
};

// The destructor closes too, but only close() can report a full disk.
class OutputStream {
 public:
  explicit OutputStream(std::string path, Compression compression = Compression::kNone,
                        const DeflateOptions& options = {}, WriteMode mode = WriteMode::kTruncate);
  OutputStream(const OutputStream&) = delete;
  OutputStream& operator=(const OutputStream&) = delete;
  ~OutputStream();

  const std::string& path() const { return file_.path(); }

  void write(std::string_view bytes);
  void flush();
  void close();  // May be called again.

 private:
  std::optional<Deflater> deflater_;  // Made first, so that bad options leave an existing file as it is.
  OutputFile file_;
};

}  // namespace graphmill::formats
