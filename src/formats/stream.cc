#include "formats/stream.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/error.h"

namespace graphmill::formats {
namespace {

constexpr size_t kBufferBytes = size_t{64} << 10;

std::optional<Deflater> deflater_for(Compression compression, const DeflateOptions& options) {
  if (compression == Compression::kNone) {
    return std::nullopt;
  }
  return Deflater(compression, options);
}

}  // namespace

InputStream::InputStream(std::string path, Compression compression)
    : file_(std::move(path)), compression_(compression), buffer_(kBufferBytes, '\0') {
  if (compression != Compression::kNone) {
    inflater_.emplace(compression);
  }
}

// Only once the buffer is used up.
size_t InputStream::read_unbuffered(std::span<char> into) {
  buffer_position_ += filled_;
  filled_ = consumed_ = 0;
  return inflater_ ? inflater_->read(file_, into) : file_.read_at(buffer_position_, into);
}

std::string_view InputStream::peek() {
  if (consumed_ == filled_) {
    filled_ = read_unbuffered(buffer_);
  }
  return {buffer_.data() + consumed_, filled_ - consumed_};
}

size_t InputStream::read(std::span<char> into) {
  size_t done = 0;
  while (done < into.size()) {
    const std::span<char> rest = into.subspan(done);
    size_t count = 0;
    if (consumed_ == filled_ && rest.size() >= buffer_.size()) {
      count = read_unbuffered(rest);
      buffer_position_ += count;
    } else {
      count = peek().copy(rest.data(), rest.size());
      consumed_ += count;
    }
    if (count == 0) {
      break;
    }
    done += count;
  }
  return done;
}

std::string InputStream::read_up_to(uint64_t count) {
  uint64_t step = kBufferBytes;
  if (count > step && !inflater_) {
    step += std::max(file_.size(), position()) - position();
  }
  std::string bytes;
  while (bytes.size() < count) {
    const size_t had = bytes.size();
    const size_t wanted = std::min(count - had, std::max(step, had));
    bytes.resize(had + wanted);
    const size_t got = read(std::span(bytes).subspan(had));
    bytes.resize(had + got);
    if (got < wanted) {
      break;
    }
  }
  return bytes;
}

uint64_t InputStream::skip(uint64_t count) {
  uint64_t done = 0;
  while (done < count && !at_end()) {
    const size_t step = std::min<uint64_t>(count - done, filled_ - consumed_);
    consumed_ += step;
    done += step;
  }
  return done;
}

bool InputStream::read_line(std::string& line) {
  line.clear();
  while (!line.ends_with('\n') && !at_end()) {
    const std::string_view available = peek();
    const size_t count = std::min(available.find('\n'), available.size() - 1) + 1;
    line.append(available, 0, count);
    consumed_ += count;
  }
  return !line.empty();
}

void InputStream::seek(uint64_t position) {
  if (position >= buffer_position_ && position - buffer_position_ <= filled_) {
    consumed_ = position - buffer_position_;
    return;
  }
  if (position < buffer_position_ && !file_.is_regular()) {
    invalid("'", path(), "' is a pipe, so it cannot be read again");
  }
  if (file_.is_regular() && (!inflater_ || position < buffer_position_)) {
    filled_ = consumed_ = 0;
    buffer_position_ = inflater_ ? 0 : position;
    if (inflater_) {
      inflater_.emplace(compression_);
    }
  }
  skip(position - this->position());
}

OutputStream::OutputStream(std::string path, Compression compression, const DeflateOptions& options, WriteMode mode)
    : deflater_(deflater_for(compression, options)), file_(std::move(path), mode) {}

OutputStream::~OutputStream() {
  try {
    close();
  } catch (const Error& error) {
    static_cast<void>(std::fprintf(stderr, "graphmill could not finish writing %s\n", error.what()));
  }
}

void OutputStream::write(std::string_view bytes) {
  if (deflater_) {
    deflater_->write(bytes, file_);
  } else {
    file_.write(bytes);
  }
}

void OutputStream::flush() {
  if (deflater_ && file_.needs_finishing()) {
    deflater_->flush(file_);
  }
  file_.flush();
}

void OutputStream::close() {
  if (std::optional<Deflater> deflater = std::exchange(deflater_, std::nullopt); deflater && file_.needs_finishing()) {
    deflater->finish(file_);
  }
  file_.close();
}

}  // namespace graphmill::formats
