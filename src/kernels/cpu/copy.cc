// Copies between two strided layouts, as planes of the two innermost axes.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <functional>

#include "base/parallel.h"
#include "kernels/cpu/kernel_of.h"
#include "kernels/cpu/plain_scalars.h"

namespace graphmill::cpu {
namespace {

constexpr int64_t kBytesWorthAThread = 64 << 10;
constexpr int64_t kShortRun = 8;     // Below this many elements, a loop costs more to start than to run.
constexpr int64_t kColumnTile = 32;  // The source lines that a transposition keeps open at once.

struct Axis {
  int64_t extent = 1;
  int64_t source_step = 0;  // In bytes.
  int64_t destination_step = 0;
};

using PlaneCopy = void (*)(const std::byte* source, std::byte* destination, Axis rows, Axis columns);

template <int64_t kSize>
void copy_runs(const std::byte* source, std::byte* destination, Axis rows, Axis columns) {
  for (int64_t row = 0; row < rows.extent; ++row) {
    std::memmove(destination + row * rows.destination_step, source + row * rows.source_step, columns.extent * kSize);
  }
}

template <int64_t kSize>
void fill_runs(const std::byte* source, std::byte* destination, Axis rows, Axis columns) {
  constexpr int64_t kPerChunk = 32 / kSize;
  for (int64_t row = 0; row < rows.extent; ++row) {
    std::array<std::array<std::byte, kSize>, kPerChunk> chunk;
    std::memcpy(chunk.data(), source + row * rows.source_step, kSize);
    chunk.fill(chunk[0]);
    std::byte* run = destination + row * rows.destination_step;
    int64_t column = 0;
    for (; column + kPerChunk <= columns.extent; column += kPerChunk) {
      std::memcpy(run + column * kSize, chunk.data(), sizeof(chunk));
    }
    for (; column < columns.extent; ++column) {
      std::memcpy(run + column * kSize, chunk.data(), kSize);
    }
  }
}

template <int64_t kSize>
void copy_elements(const std::byte* source, std::byte* destination, Axis rows, Axis columns) {
  for (int64_t first = 0; first < columns.extent; first += kColumnTile) {
    int64_t width = std::min(kColumnTile, columns.extent - first);
    for (int64_t row = 0; row < rows.extent; ++row) {
      const std::byte* from = source + row * rows.source_step + first * columns.source_step;
      std::byte* to = destination + row * rows.destination_step + first * columns.destination_step;
#pragma GCC unroll 4
      for (int64_t column = 0; column < width; ++column) {
        std::memcpy(to + column * columns.destination_step, from + column * columns.source_step, kSize);
      }
    }
  }
}

// At least two axes, in the order of the destination's memory, and joined wherever both sides allow it.
std::vector<Axis> joined_axes(int64_t size, const ir::Layout& source, const ir::Layout& destination) {
  std::vector<Axis> axes;
  for (int axis = 0; axis < source.rank(); ++axis) {
    if (source.dims[axis] != 1) {
      axes.push_back({source.dims[axis], source.strides[axis] * size, destination.strides[axis] * size});
    }
  }
  std::ranges::sort(axes, std::greater(), [](const Axis& axis) { return std::abs(axis.destination_step); });
  std::vector<Axis> joined;
  for (Axis axis : axes) {
    if (!joined.empty() && joined.back().source_step == axis.source_step * axis.extent &&
        joined.back().destination_step == axis.destination_step * axis.extent) {
      axis.extent *= joined.back().extent;
      joined.pop_back();
    }
    joined.push_back(axis);
  }
  while (joined.size() < 2) {
    joined.insert(joined.begin(), Axis{});
  }
  return joined;
}

class CopyKernel final : public Kernel {
 public:
  CopyKernel(size_t element_size, const ir::Layout& source, const ir::Layout& destination)
      : axes_(joined_axes(static_cast<int64_t>(element_size), source, destination)) {
    plain::visit_element_size(element_size, [&](auto size) { choose_plane<size()>(); });
    // The outermost axis that splits about evenly.
    auto split = std::ranges::find_if(axes_, [](const Axis& axis) { return axis.extent >= kShortRun; });
    split_axis_ = split == axes_.end() ? 0 : split - axes_.begin();
    int64_t bytes = source.size() * static_cast<int64_t>(element_size);
    grain_ = grain_for(kBytesWorthAThread, bytes / std::max<int64_t>(axes_[split_axis_].extent, 1));
  }

  void run(Arguments arguments) const override {
    const Axis& split = axes_[split_axis_];
    parallel_for(split.extent, grain_, [&](int64_t begin, int64_t end) {
      copy_from_axis(0, static_cast<const std::byte*>(arguments[0]) + begin * split.source_step,
                     static_cast<std::byte*>(arguments[1]) + begin * split.destination_step, end - begin);
    });
  }

 private:
  template <int64_t kSize>
  void choose_plane() {
    Axis& columns = axes_.back();
    Axis& rows = axes_[axes_.size() - 2];
    bool writes_runs = columns.destination_step == kSize && columns.extent >= kShortRun;
    if (writes_runs && (columns.source_step == kSize || columns.source_step == 0)) {
      copy_plane_ = columns.source_step == 0 ? fill_runs<kSize> : copy_runs<kSize>;
      return;
    }
    copy_plane_ = copy_elements<kSize>;
    // A transposition uses whole lines of the source only if the source's innermost axis is in the plane.
    auto innermost = std::find_if(axes_.begin(), axes_.end() - 1, [](Axis axis) { return axis.source_step == kSize; });
    std::rotate(innermost, std::min(innermost + 1, axes_.end() - 1), axes_.end() - 1);
    if (columns.extent < kShortRun && rows.extent > columns.extent) {
      std::swap(rows, columns);
    }
  }

  void copy_from_axis(size_t index, const std::byte* source, std::byte* destination, int64_t split_extent) const {
    auto axis_at = [&](size_t at) {
      return Axis{at == split_axis_ ? split_extent : axes_[at].extent, axes_[at].source_step,
                  axes_[at].destination_step};
    };
    Axis axis = axis_at(index);
    if (index + 2 == axes_.size()) {
      copy_plane_(source, destination, axis, axis_at(index + 1));
      return;
    }
    for (int64_t at = 0; at < axis.extent; ++at) {
      copy_from_axis(index + 1, source + at * axis.source_step, destination + at * axis.destination_step, split_extent);
    }
  }

  std::vector<Axis> axes_;
  PlaneCopy copy_plane_ = nullptr;
  size_t split_axis_ = 0;
  int64_t grain_ = 1;
};

}  // namespace

std::unique_ptr<Kernel> make_copy(size_t element_size, const ir::Layout& source, const ir::Layout& destination) {
  if (source.is_contiguous() && destination.is_contiguous()) {
    size_t bytes = source.size() * element_size;
    if (bytes < 2 * kBytesWorthAThread) {
      return kernel_of([bytes](Arguments arguments) { std::memmove(arguments[1], arguments[0], bytes); });
    }
  }
  return std::make_unique<CopyKernel>(element_size, source, destination);
}

}  // namespace graphmill::cpu
