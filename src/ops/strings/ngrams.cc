// Runs of neighbouring words.
#include <algorithm>

#include "ops/strings/elements.h"

namespace graphmill::ops {
namespace {

constexpr int64_t kWidestNgram = 1 << 20;

void ngrams_shape(ShapeContext& c) {
  c.require_rank(0, 1);
  Dims widths = c.attr("ngram_widths").as_ints();
  if (!std::ranges::all_of(widths, [](int64_t width) { return width > 0 && width <= kWidestNgram; }) ||
      c.attr("pad_width").as_int() > kWidestNgram) {
    invalid("widths must be from 1 to ", kWidestNgram, ", but are ", widths, " with padding of ",
            c.attr("pad_width").as_int(), ".");
  }
  c.output(0) = {kUnknown};
  c.output(1) = c.require_rank(1, 1);
}

// Appends the n-grams of the words in [begin, end), with `padding` marks on each side.
void add_ngrams(const KernelContext& c, int64_t begin, int64_t end, int64_t width, int64_t padding,
                std::vector<std::string>& ngrams, Charge& charge) {
  std::string_view left = c.attr("left_pad").as_string();
  std::string_view right = c.attr("right_pad").as_string();
  std::string_view separator = c.attr("separator").as_string();
  for (int64_t first = begin - padding; first + width <= end + padding; ++first) {
    ngrams.push_back(join_pieces(width, separator, [&](int64_t i) {
      return first + i < begin ? left : (first + i < end ? c.input(0).string_at(first + i) : right);
    }));
    charge.add(sizeof(std::string) + ngrams.back().size());
  }
}

Tensors ngrams_kernel(KernelContext& c) {
  Dims splits = checked_splits(c.input(1), c.input(0).size());
  int64_t padding = c.attr("pad_width").as_int();  // Negative for as much as each width allows.
  Dims widths = c.attr("ngram_widths").as_ints();
  std::vector<std::string> ngrams;
  Charge charge;
  Dims ngram_splits = {0};
  for (size_t row = 0; row + 1 < splits.size(); ++row) {
    int64_t begin = splits[row];
    int64_t end = splits[row + 1];
    for (int64_t width : widths) {
      add_ngrams(c, begin, end, width, padding < 0 ? width - 1 : std::min(padding, width - 1), ngrams, charge);
    }
    if (std::ssize(ngrams) == ngram_splits.back() && begin < end && c.attr("preserve_short_sequences").as_bool()) {
      int64_t marks = std::max<int64_t>(padding, 0);
      add_ngrams(c, begin, end, end - begin + 2 * marks, marks, ngrams, charge);
    }
    ngram_splits.push_back(std::ssize(ngrams));
  }
  return {Tensor::of_strings({std::ssize(ngrams)}, ngrams),
          Tensor::of_ints(c.output_dtype(1), {std::ssize(ngram_splits)}, ngram_splits)};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "StringNGrams",
      .schema = "(data: string, data_splits: Tsplits; separator: string, ngram_widths: list(int) >= 0, "
                "left_pad: string, right_pad: string, pad_width: int, preserve_short_sequences: bool) -> "
                "(ngrams: string, ngrams_splits: Tsplits) where Tsplits: index = int64",
      .shape = ngrams_shape,
      .gradient = no_gradient,
      .kernel = ngrams_kernel,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
