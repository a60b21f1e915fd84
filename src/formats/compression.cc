#include "formats/compression.h"

#define ZLIB_CONST
#include <zlib.h>

#include <array>

#include "formats/path.h"

namespace graphmill::formats {
namespace {

constexpr size_t kChunkBytes = size_t{64} << 10;
constexpr size_t kLargestPiece = size_t{1} << 30;  // zlib counts in 32 bits.
constexpr int kGzipWrapper = 16;                   // Added to the window's bits.
constexpr int kAtFlushPoint = 128;                 // In data_type: a block has ended on a whole byte, and more follow.

void end_inflating(z_stream* stream) {
  inflateEnd(stream);
  delete stream;
}

void end_deflating(z_stream* stream) {
  deflateEnd(stream);
  delete stream;
}

int wrapper_bits(Compression compression) { return compression == Compression::kGzip ? kGzipWrapper : 0; }

Compression compression_of(std::array<unsigned char, 2> start) {
  if (start[0] == 0x1f && start[1] == 0x8b) {
    return Compression::kGzip;
  }
  const bool is_zlib = (start[0] & 0x8f) == Z_DEFLATED && (start[0] * 256 + start[1]) % 31 == 0;
  return is_zlib ? Compression::kZlib : Compression::kNone;
}

}  // namespace

Compression parse_compression(std::string_view name) {
  for (const Compression compression : {Compression::kNone, Compression::kZlib, Compression::kGzip}) {
    if (name == compression_name(compression)) {
      return compression;
    }
  }
  invalid("The compression type must be '', 'ZLIB' or 'GZIP', but it is '", name, "'");
}

const char* compression_name(Compression compression) {
  if (compression == Compression::kNone) {
    return "";
  }
  return compression == Compression::kZlib ? "ZLIB" : "GZIP";
}

void check_compression(const InputFile& file, Compression claimed) {
  std::array<unsigned char, 2> start{};
  if (!file.is_regular() || file.read_at(0, {reinterpret_cast<char*>(start.data()), start.size()}) < start.size()) {
    return;
  }
  const Compression actual = compression_of(start);
  if (actual == claimed) {
    return;
  }
  const auto describe = [](Compression compression) {
    return compression == Compression::kNone ? "uncompressed" : text(compression_name(compression), "-compressed");
  };
  fail_in_file(file.path(), 0, "The file was opened as ", describe(claimed), ", but it looks ", describe(actual),
               ": pass compression_type='", compression_name(actual), "'");
}

Inflater::Inflater(Compression compression)
    : stream_(new z_stream{}, end_inflating), compression_(compression), input_(kChunkBytes, '\0') {
  if (inflateInit2(stream_.get(), MAX_WBITS + wrapper_bits(compression)) != Z_OK) {
    throw std::bad_alloc();
  }
}

bool Inflater::refill(const InputFile& file) {
  if (file_offset_ == 0) {
    check_compression(file, compression_);
  }
  stream_->avail_in = file.read_at(file_offset_, input_);
  stream_->next_in = reinterpret_cast<const Bytef*>(input_.data());
  file_offset_ += stream_->avail_in;
  return stream_->avail_in > 0;
}

size_t Inflater::read(const InputFile& file, std::span<char> into) {
  z_stream& stream = *stream_;
  size_t done = 0;
  while (done < into.size() && damage_.empty()) {
    const bool has_input = stream.avail_in > 0 || refill(file);
    if (is_between_members_) {  // `cat` joins compressed files, and tapes and some servers pad them with zeros.
      if (!has_input) {
        break;
      }
      if (*stream.next_in == 0) {
        ++stream.next_in;
        --stream.avail_in;
        continue;
      }
      inflateReset(&stream);
    }
    const size_t room = std::min(into.size() - done, kLargestPiece);
    stream.next_out = reinterpret_cast<Bytef*>(into.data() + done);
    stream.avail_out = room;
    const bool was_at_flush_point = stream.data_type == kAtFlushPoint && stream.total_out > 0;
    if (!has_input && was_at_flush_point) {
      break;  // Its writer has flushed it and still has it open.
    }
    const int status = inflate(&stream, Z_NO_FLUSH);
    done += room - stream.avail_out;
    is_between_members_ = status == Z_STREAM_END;
    if (status == Z_BUF_ERROR) {
      damage_ = "is truncated";
    } else if (status != Z_OK && status != Z_STREAM_END) {
      damage_ = text("is corrupt: ", stream.msg != nullptr ? stream.msg : zError(status));
    }
  }
  if (done == 0 && !damage_.empty()) {
    fail_in_file(file.path(), file_offset_ - stream.avail_in, "The ", compression_name(compression_), " data ",
                 damage_);
  }
  return done;
}

Deflater::Deflater(Compression compression, const DeflateOptions& options)
    : stream_(new z_stream{}, end_deflating), flush_mode_(options.flush_mode), output_(kChunkBytes, '\0') {
  const bool names_wrapper = options.window_bits > MAX_WBITS;
  const int window_bits = options.window_bits + (names_wrapper ? 0 : wrapper_bits(compression));
  const bool can_be_read_back = options.window_bits > 0 && (!names_wrapper || compression == Compression::kGzip);
  if (!can_be_read_back || flush_mode_ < Z_NO_FLUSH || flush_mode_ > Z_FULL_FLUSH ||
      deflateInit2(stream_.get(), options.level, Z_DEFLATED, window_bits, options.memory_level, options.strategy) !=
          Z_OK) {
    invalid("Compression needs a level from -1 to 9, window_bits from 9 to 15, a mem_level from 1 to 9, a strategy ",
            "from 0 to 4 and a flush_mode from 0 to 3, but they are ", options.level, ", ", options.window_bits, ", ",
            options.memory_level, ", ", options.strategy, " and ", options.flush_mode);
  }
}

void Deflater::pump(std::string_view bytes, int flush_mode, OutputFile& file) {
  stream_->next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream_->avail_in = bytes.size();
  do {
    stream_->next_out = reinterpret_cast<Bytef*>(output_.data());
    stream_->avail_out = output_.size();
    deflate(stream_.get(), flush_mode);
    file.write({output_.data(), output_.size() - stream_->avail_out});
  } while (stream_->avail_out == 0);
}

void Deflater::write(std::string_view bytes, OutputFile& file) {
  for (size_t start = 0; start < bytes.size(); start += kLargestPiece) {
    pump(bytes.substr(start, kLargestPiece), flush_mode_, file);
  }
}

void Deflater::flush(OutputFile& file) { pump({}, Z_SYNC_FLUSH, file); }

void Deflater::finish(OutputFile& file) { pump({}, Z_FINISH, file); }

}  // namespace graphmill::formats
