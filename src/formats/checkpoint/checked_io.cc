#include "formats/checkpoint/checked_io.h"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstring>

#include "base/parallel.h"
#include "base/tensor.h"
#include "formats/crc32c.h"
#include "formats/path.h"

namespace graphmill::formats {
namespace {

// A thread takes a huge page at a time, so that two never clear the same one, in steps that stay in its cache.
constexpr size_t kPieceBytes = size_t{2} << 20;
constexpr size_t kStepBytes = size_t{256} << 10;

// Polynomials modulo CRC-32C's, with the constant term in the top bit.
uint32_t multiply(uint32_t a, uint32_t b) {
  constexpr uint32_t kPolynomial = 0x82f63b78;
  uint32_t product = 0;
  for (; a != 0; a <<= 1) {
    product ^= (a >> 31) * b;
    b = (b >> 1) ^ ((b & 1) * kPolynomial);
  }
  return product;
}

// The checksum of two runs, one after the other: the first's times x^(8 * size), plus the second's.
uint32_t join_checksums(uint32_t first, uint32_t second, size_t second_size) {
  for (uint32_t power = 1U << 23; first != 0 && second_size != 0; second_size >>= 1) {
    first = second_size % 2 == 1 ? multiply(first, power) : first;
    power = multiply(power, power);
  }
  return first ^ second;
}

// Moves part of a run, and returns the bytes as they were moved.
using Step = FunctionRef<std::string_view(size_t run, size_t begin, size_t count, int thread)>;

std::vector<uint32_t> checksum_in_steps(const std::vector<size_t>& sizes, Step step) {
  struct Piece {
    size_t run;
    size_t begin;
    size_t end;
    uint32_t checksum = 0;
  };
  std::vector<Piece> pieces;
  for (size_t run = 0; run < sizes.size(); ++run) {
    for (size_t begin = 0; begin < sizes[run]; begin += kPieceBytes) {
      pieces.push_back({run, begin, std::min(begin + kPieceBytes, sizes[run])});
    }
  }
  std::atomic<size_t> next = 0;
  parallel_tasks(thread_count(), [&](int thread) {
    for (size_t number = next++; number < pieces.size(); number = next++) {
      Piece& piece = pieces[number];
      for (size_t begin = piece.begin; begin < piece.end; begin += kStepBytes) {
        const size_t count = std::min(kStepBytes, piece.end - begin);
        piece.checksum = crc32c(step(piece.run, begin, count, thread), piece.checksum);
      }
    }
  });
  std::vector<uint32_t> checksums(sizes.size());
  for (const Piece& piece : pieces) {
    checksums[piece.run] = join_checksums(checksums[piece.run], piece.checksum, piece.end - piece.begin);
  }
  return checksums;
}

// A new file of known size, which threads fill in any order.
class SizedFile {
 public:
  SizedFile(const std::string& path, uint64_t size)
      : path_(path), descriptor_(open(local_path(path).c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) {
    if (descriptor_ < 0) {
      fail_on_path(path_, errno);
    }
    // Only a help to the file system: whatever keeps it from making room will fail the writes too.
    fallocate(descriptor_, 0, 0, static_cast<off_t>(size));
  }
  SizedFile(const SizedFile&) = delete;
  SizedFile& operator=(const SizedFile&) = delete;
  ~SizedFile() {
    if (descriptor_ >= 0) {
      ::close(descriptor_);
    }
  }

  void write_at(uint64_t offset, std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t count = pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
      if (count >= 0) {
        bytes.remove_prefix(count);
        offset += count;
      } else if (errno != EINTR) {
        fail_on_path(path_, errno);
      }
    }
  }

  // A network file system may report a full disk only here.
  void close() {
    if (::close(std::exchange(descriptor_, -1)) != 0) {
      fail_on_path(path_, errno);
    }
  }

 private:
  std::string path_;
  int descriptor_;
};

}  // namespace

std::vector<uint32_t> read_runs(std::span<const ReadRun> runs) {
  std::vector<size_t> sizes;
  for (const ReadRun& run : runs) {
    sizes.push_back(run.into.size());
  }
  return checksum_in_steps(sizes, [&](size_t run, size_t begin, size_t count, int /*thread*/) {
    const std::span<char> into = runs[run].into.subspan(begin, count);
    runs[run].file->read_exactly(runs[run].offset + begin, into);
    return std::string_view(into.data(), count);
  });
}

std::vector<uint32_t> write_runs(const std::string& path, std::span<const std::string_view> runs) {
  std::vector<size_t> sizes;
  std::vector<uint64_t> offsets = {0};
  for (std::string_view run : runs) {
    sizes.push_back(run.size());
    offsets.push_back(offsets.back() + run.size());
  }
  SizedFile file(path, offsets.back());
  // Training may go on during a save, so the file and the checksum must get one and the same reading of a variable.
  // The copy is the only trip to memory: both then find it in the cache.
  const Buffer copies(thread_count() * kStepBytes);
  std::vector<uint32_t> checksums = checksum_in_steps(sizes, [&](size_t run, size_t begin, size_t count, int thread) {
    char* copy = reinterpret_cast<char*>(copies.data()) + thread * kStepBytes;
    std::memcpy(copy, runs[run].data() + begin, count);
    file.write_at(offsets[run] + begin, {copy, count});
    return std::string_view(copy, count);
  });
  file.close();
  return checksums;
}

}  // namespace graphmill::formats
