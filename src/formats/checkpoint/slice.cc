#include "formats/checkpoint/slice.h"

#include <algorithm>
#include <bit>
#include <sstream>

#include "base/error.h"

namespace graphmill::formats {
namespace {

bool read_axis(std::istringstream& axis, TensorSlice& slice) {
  int64_t start = 0;
  int64_t length = kWholeAxis;
  char comma = 0;
  const bool is_valid =
      axis.str() == "-" || (axis >> start >> comma >> length && axis.eof() && comma == ',' && length >= 0);
  slice.starts.push_back(start);
  slice.lengths.push_back(length);
  return is_valid;
}

// As many leading ones as it has bytes, and then the number; a negative one has all its bits inverted.
void append_ordered(std::string& key, int64_t number) {
  const uint64_t magnitude = number < 0 ? ~number : number;
  const size_t size = std::bit_width(magnitude) / 7 + 1;
  for (size_t i = 0; i < size; ++i) {
    const size_t shift = 8 * (size - 1 - i);
    const size_t ones = std::min<size_t>(size - std::min(size, 8 * i), 8);
    const uint64_t byte = (shift < 64 ? magnitude >> shift : 0) | (0xff00U >> ones);
    key += static_cast<char>(number < 0 ? ~byte : byte);
  }
}

int64_t offset_in(const TensorSlice& slice, const Dims& position) {
  int64_t offset = 0;
  for (size_t axis = 0; axis < position.size(); ++axis) {
    offset = offset * slice.lengths[axis] + position[axis] - slice.starts[axis];
  }
  return offset;
}

}  // namespace

bool TensorSlice::lies_within(const Dims& dims) const {
  if (starts.size() != dims.size()) {
    return false;
  }
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    const int64_t length = lengths[axis] == kWholeAxis ? dims[axis] : lengths[axis];
    if (starts[axis] < 0 || length < 0 || length > dims[axis] || starts[axis] > dims[axis] - length) {
      return false;
    }
  }
  return true;
}

TensorSlice TensorSlice::within(const Dims& dims) const {
  TensorSlice stated = *this;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    stated.lengths[axis] = lengths[axis] == kWholeAxis ? dims[axis] : lengths[axis];
  }
  return stated;
}

std::optional<SliceSpec> parse_slice_spec(std::string_view spec) {
  if (spec.empty()) {
    return std::nullopt;
  }
  SliceSpec parsed;
  const size_t last_space = spec.rfind(' ');
  std::istringstream extents(std::string(spec.substr(0, last_space)));
  for (int64_t extent = 0; extents >> extent;) {
    parsed.whole_dims.push_back(extent);
  }
  bool is_valid = last_space != std::string_view::npos && extents.eof();
  std::istringstream axes(std::string(spec.substr(last_space + 1)));
  for (std::string axis; is_valid && std::getline(axes, axis, ':');) {
    std::istringstream stream(axis);
    is_valid = read_axis(stream, parsed.slice);
  }
  if (!is_valid || !parsed.slice.lies_within(parsed.whole_dims)) {
    invalid("'", spec, "' is not a shape and a slice within it, such as '5 2 0,3:-' for the first 3 of 5 rows.");
  }
  return parsed;
}

std::string slice_key(std::string_view name, const TensorSlice& slice) {
  std::string key(1, '\0');
  for (char letter : name) {
    key += letter;
    if (letter == '\0' || letter == '\xff') {
      key += static_cast<char>(~letter);
    }
  }
  key += {'\0', '\1'};
  const size_t rank = slice.starts.size();
  key += rank == 0 ? std::string(1, '\0') : std::string{'\1', static_cast<char>(rank)};
  for (size_t axis = 0; axis < rank; ++axis) {
    append_ordered(key, slice.starts[axis]);
    append_ordered(key, slice.lengths[axis]);
  }
  return key;
}

bool do_overlap(const TensorSlice& a, const TensorSlice& b) {
  for (size_t axis = 0; axis < a.starts.size(); ++axis) {
    const int64_t end = std::min(a.starts[axis] + a.lengths[axis], b.starts[axis] + b.lengths[axis]);
    if (end <= std::max(a.starts[axis], b.starts[axis])) {
      return false;
    }
  }
  return true;
}

TensorSlice overlap(const TensorSlice& a, const TensorSlice& b) {
  TensorSlice shared;
  for (size_t axis = 0; axis < a.starts.size(); ++axis) {
    const int64_t start = std::max(a.starts[axis], b.starts[axis]);
    const int64_t end = std::min(a.starts[axis] + a.lengths[axis], b.starts[axis] + b.lengths[axis]);
    shared.starts.push_back(start);
    shared.lengths.push_back(std::max<int64_t>(end - start, 0));
  }
  return shared;
}

void copy_overlap(const Tensor& from, const TensorSlice& from_slice, const Tensor& to, const TensorSlice& to_slice) {
  const TensorSlice shared = overlap(from_slice, to_slice);
  // Trailing axes that both hold alike join into one run, with the axis before them.
  size_t outer_rank = shared.starts.size();
  int64_t run = 1;
  for (bool joins = true; joins && outer_rank > 0;) {
    const int64_t length = shared.lengths[--outer_rank];
    run *= length;
    joins = length == from_slice.lengths[outer_rank] && length == to_slice.lengths[outer_rank];
  }
  Dims position = shared.starts;
  for (int64_t left = element_count(shared.lengths); left > 0; left -= run) {
    to.copy_from(offset_in(to_slice, position), from, offset_in(from_slice, position), run);
    for (size_t axis = outer_rank; axis-- > 0;) {
      if (++position[axis] < shared.starts[axis] + shared.lengths[axis]) {
        break;
      }
      position[axis] = shared.starts[axis];
    }
  }
}

}  // namespace graphmill::formats
