// Measuring strings and cutting them into pieces.
#include <algorithm>

#include "formats/text_fields.h"
#include "ops/array/array_rules.h"
#include "ops/math/elementwise.h"
#include "ops/sparse/entries.h"
#include "ops/strings/elements.h"

namespace graphmill::ops {
namespace {

using formats::kWhitespace;
using Pieces = std::vector<std::string_view>;
constexpr size_t kNowhere = std::string_view::npos;

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) != 0x80; }

bool counts_characters(const KernelContext& c) { return c.attr("unit").as_string() == "UTF8_CHAR"; }

int64_t length_of(std::string_view bytes, bool in_characters) {
  return in_characters ? std::ranges::count_if(bytes, starts_character) : std::ssize(bytes);
}

// The bytes that the first `units` take, or all of them.
size_t bytes_of(std::string_view bytes, uint64_t units, bool in_characters) {
  if (!in_characters) {
    return std::min<size_t>(units, bytes.size());
  }
  size_t end = 0;
  for (; end < bytes.size(); ++end) {
    if (starts_character(bytes[end]) && units-- == 0) {
      break;
    }
  }
  return end;
}

Tensors substr_kernel(KernelContext& c) {
  bool in_characters = counts_characters(c);
  Tensor result(DType::kString, broadcast_dims(c));
  for_each_pair(c, [&](int64_t offset, int64_t source, int64_t range) {
    std::string_view bytes = c.input(0).string_at(source);
    int64_t length = length_of(bytes, in_characters);
    int64_t start = c.input(1).int_at(range);
    if (start < -length || start > length) {
      invalid("pos ", start, " is out of range for ", formats::quotation(bytes), ", whose length is ", length, ".");
    }
    bytes.remove_prefix(bytes_of(bytes, start < 0 ? start + length : start, in_characters));
    // A negative length becomes a huge one, which takes the rest.
    size_t size = bytes_of(bytes, static_cast<uint64_t>(c.input(2).int_at(range)), in_characters);
    result.set_string(offset, std::string(bytes.substr(0, size)));
  });
  return {result};
}

// The sparse matrix with a row of pieces for each string of a vector.
Tensors split_each(const Tensor& strings, FunctionRef<void(std::string_view, Pieces&)> split) {
  Pieces pieces;
  Dims ends;
  for (int64_t row = 0; row < strings.size(); ++row) {
    split(strings.string_at(row), pieces);
    ends.push_back(std::ssize(pieces));
  }
  Tensor indices(DType::kInt64, {std::ssize(pieces), 2});
  Tensor values(DType::kString, {std::ssize(pieces)});
  std::span<int64_t> coordinates = indices.elements<int64_t>();
  int64_t widest = 0;
  for (int64_t row = 0, entry = 0; row < strings.size(); ++row) {
    widest = std::max(widest, ends[row] - entry);
    for (int64_t column = 0; entry < ends[row]; ++column, ++entry) {
      coordinates[2 * entry] = row;
      coordinates[2 * entry + 1] = column;
      values.set_string(entry, std::string(pieces[entry]));
    }
  }
  return {indices, values, int64_vector({strings.size(), widest})};
}

void split_at_any(std::string_view rest, std::string_view delimiters, bool skips_empty, Pieces& pieces) {
  for (bool has_more = !rest.empty(); has_more;) {
    size_t end = delimiters.size() == 1 ? rest.find(delimiters[0]) : rest.find_first_of(delimiters);
    if (std::string_view piece = rest.substr(0, end); !piece.empty() || !skips_empty) {
      pieces.push_back(piece);
    }
    has_more = end != kNowhere;
    rest.remove_prefix(has_more ? end + 1 : 0);
  }
}

Tensors split_kernel(KernelContext& c) {
  std::string_view delimiters = c.input(1).string_at(0);
  bool skips_empty = c.attr("skip_empty").as_bool();
  return split_each(c.input(0), [&](std::string_view bytes, Pieces& pieces) {
    if (!delimiters.empty()) {
      split_at_any(bytes, delimiters, skips_empty, pieces);
      return;
    }
    for (size_t i = 0; i < bytes.size(); ++i) {
      pieces.push_back(bytes.substr(i, 1));
    }
  });
}

// In these two, `cuts` never reaches zero if it starts below it.
void split_words(std::string_view rest, int64_t cuts, Pieces& pieces) {
  auto drop = [&](size_t count) { rest.remove_prefix(std::min(count, rest.size())); };
  for (drop(rest.find_first_not_of(kWhitespace)); !rest.empty() && cuts != 0; --cuts) {
    pieces.push_back(rest.substr(0, rest.find_first_of(kWhitespace)));
    drop(rest.find_first_not_of(kWhitespace, pieces.back().size()));
  }
  if (cuts == 0) {
    pieces.push_back(rest);  // Even an empty one, which Python would leave out.
  }
}

void split_at_separator(std::string_view rest, std::string_view separator, int64_t cuts, Pieces& pieces) {
  for (size_t end = rest.find(separator); end != kNowhere && cuts != 0; end = rest.find(separator), --cuts) {
    pieces.push_back(rest.substr(0, end));
    rest.remove_prefix(end + separator.size());
  }
  pieces.push_back(rest);
}

Tensors split_v2_kernel(KernelContext& c) {
  std::string_view separator = c.input(1).string_at(0);
  int64_t cuts = c.attr("maxsplit").as_int() > 0 ? c.attr("maxsplit").as_int() : -1;
  return split_each(c.input(0), [&](std::string_view bytes, Pieces& pieces) {
    if (separator.empty()) {
      split_words(bytes, cuts, pieces);
    } else {
      split_at_separator(bytes, separator, cuts, pieces);
    }
  });
}

void split_shape(ShapeContext& c) {
  if (c.input(0).rank() == 0) {
    invalid("the input must be a vector of strings, but is a scalar; pass [text] in place of text.");
  }
  c.require_rank(0, 1);
  c.require_rank(1, 0);
  set_sparse_outputs(c, Shape::unknown_of_rank(2));
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "StringLength",
      .schema = "(input: string; unit: {'BYTE', 'UTF8_CHAR'} = 'BYTE') -> (output: int32)",
      .shape = one_per_element,
      .gradient = no_gradient,
      .kernel = [](KernelContext& c) -> Tensors {
        bool in_characters = counts_characters(c);
        return {measure_strings<int32_t>(c.input(0), DType::kInt32,
                                         [&](std::string_view bytes) { return length_of(bytes, in_characters); })};
      },
  });
  ops.add({
      .name = "Substr",
      .schema = "(input: string, pos: T, len: T; unit: {'BYTE', 'UTF8_CHAR'} = 'BYTE') -> (output: string) "
                "where T: index",
      .shape = [](ShapeContext& c) { c.output(0) = broadcast_shapes(c.input(0), c.require_same(1, 2)); },
      .gradient = no_gradient,
      .kernel = substr_kernel,
  });
  ops.add({
      .name = "StringStrip",
      .schema = "(input: string) -> (output: string)",
      .shape = one_per_element,
      .gradient = no_gradient,
      .kernel = [](KernelContext& c) -> Tensors {
        return {map_strings(c.input(0), [](std::string_view bytes) { return std::string(formats::stripped(bytes)); })};
      },
  });
  ops.add({
      .name = "StringSplit",
      .schema = "(input: string, delimiter: string; skip_empty: bool = true) -> "
                "(indices: int64, values: string, shape: int64)",
      .shape = split_shape,
      .gradient = no_gradient,
      .kernel = split_kernel,
  });
  ops.add({
      .name = "StringSplitV2",
      .schema = "(input: string, sep: string; maxsplit: int = -1) -> (indices: int64, values: string, shape: int64)",
      .shape = split_shape,
      .gradient = no_gradient,
      .kernel = split_v2_kernel,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
