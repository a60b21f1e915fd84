#include "kernels/cuda/stream.h"

#include <algorithm>

#include "base/parallel.h"

namespace graphmill::cuda {
namespace {

constexpr size_t kPinnedBytes = size_t{64} << 20;
constexpr size_t kPieceBytes = size_t{4} << 20;  // One piece of a feed crosses the bus while the next is staged.
constexpr size_t kAlignment = 256;

}  // namespace

Stream::Stream(GpuCounters& counters) : counters_(counters) {
  driver_.create_stream(&handle_, Driver::kNonBlockingStream);
  driver_.allocate_pinned(&pinned_, kPinnedBytes);
}

std::byte* Stream::stage(size_t bytes) {
  if (staged_bytes_ + bytes > kPinnedBytes) {
    wait();
  }
  std::byte* start = static_cast<std::byte*>(pinned_) + staged_bytes_;
  staged_bytes_ += (bytes + kAlignment - 1) / kAlignment * kAlignment;
  return start;
}

void Stream::upload(void* to, const void* from_host, size_t bytes) {
  ++counters_.uploads;
  for (size_t done = 0; done < bytes; done += kPieceBytes) {
    size_t piece = std::min(bytes - done, kPieceBytes);
    std::byte* staged = stage(piece);
    parallel_copy(staged, static_cast<const std::byte*>(from_host) + done, piece);
    driver_.upload(static_cast<std::byte*>(to) + done, staged, piece, for_work());
  }
}

void Stream::download(void* to_host, const void* from, size_t bytes) {
  ++counters_.downloads;
  for (size_t done = 0; done < bytes; done += kPinnedBytes) {
    size_t piece = std::min(bytes - done, kPinnedBytes);
    std::byte* staged = stage(piece);
    driver_.download(staged, static_cast<const std::byte*>(from) + done, piece, for_work());
    wait();
    parallel_copy(static_cast<std::byte*>(to_host) + done, staged, piece);
  }
}

void Stream::wait() {
  if (is_busy_) {
    ++counters_.waits;
    driver_.synchronize(handle_);
  }
  is_busy_ = false;
  staged_bytes_ = 0;
}

}  // namespace graphmill::cuda
