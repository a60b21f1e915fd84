// GZIP and ZLIB, a piece at a time.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "formats/file.h"

struct z_stream_s;

namespace graphmill::formats {

enum class Compression { kNone, kZlib, kGzip };

Compression parse_compression(std::string_view name);  // "", "ZLIB" or "GZIP".
const char* compression_name(Compression compression);

// Raises DataLoss, with the fix, if the file's first bytes show another compression than `claimed`. Plain data can
// start like ZLIB by chance, so ask about kNone only once reading has failed.
void check_compression(const InputFile& file, Compression claimed);

class Inflater {
 public:
  explicit Inflater(Compression compression);

  // Fills `into` with the next bytes that `file` unpacks to, and falls short only at its end or just before damage.
  size_t read(const InputFile& file, std::span<char> into);

 private:
  bool refill(const InputFile& file);

  std::unique_ptr<z_stream_s, void (*)(z_stream_s*)> stream_;
  Compression compression_;
  std::string input_;
  uint64_t file_offset_ = 0;
  bool is_between_members_ = true;
  std::string damage_;  // Raised once the sound bytes before it have been handed out.
};

// zlib's own settings and defaults.
struct DeflateOptions {
  int level = -1;
  int window_bits = 15;
  int memory_level = 9;
  int strategy = 0;
  int flush_mode = 0;  // After each write.
};

class Deflater {
 public:
  Deflater(Compression compression, const DeflateOptions& options);

  void write(std::string_view bytes, OutputFile& file);
  void flush(OutputFile& file);
  void finish(OutputFile& file);

 private:
  void pump(std::string_view bytes, int flush_mode, OutputFile& file);

  std::unique_ptr<z_stream_s, void (*)(z_stream_s*)> stream_;
  int flush_mode_;
  std::string output_;
};

}  // namespace graphmill::formats
