#include "ops/parsing/features.h"

#include <algorithm>
#include <optional>

#include "data/dataset/stacking.h"
#include "formats/examples.h"
#include "formats/text_fields.h"
#include "ops/array/array_rules.h"
#include "ops/sparse/entries.h"

namespace graphmill::ops {
namespace {

using formats::ExamplePart;
using formats::FeatureValues;
using formats::quotation;

constexpr int kMostKeysShown = 20;

// One Feature, and where it stands.
struct Cell {
  int64_t record;
  int64_t step;
  FeatureValues values;
};

// One wanted key over all the records.
struct Column {
  std::vector<Cell> cells;
  Dims steps;  // By record: the number of its cells, or kMissing.
};

constexpr int64_t kMissing = -1;

class Parser {
 public:
  Parser(const Tensor& records, const Tensor& names, ExamplePart part) : records_(records), names_(names), part_(part) {
    if (names && names.size() != 0 && names.size() != records.size()) {
      invalid("there are ", names.size(), " example names for ", records.size(), " records.");
    }
  }

  void parse(const WantedFeatures& wanted, Tensors& results) {
    locate(wanted);
    size_t sparse = wanted.sparse.size();
    size_t first = results.size();
    results.resize(first + 3 * sparse);
    for (size_t i = 0; i < sparse; ++i) {
      Tensors parts = sparse_parts(wanted.sparse[i], read_column(wanted.sparse[i], i));
      for (size_t part = 0; part < parts.size(); ++part) {
        results[first + part * sparse + i] = std::move(parts[part]);
      }
    }
    Tensors lengths;
    for (size_t i = 0; i < wanted.dense.size(); ++i) {
      const WantedFeature& feature = wanted.dense[i];
      Column column = read_column(feature, sparse + i);
      if (reads_lists()) {
        results.push_back(steps_of(feature, column));
        lengths.push_back(int64_vector(column.steps));
      } else {
        results.push_back(feature.shape.is_full() ? fixed(feature, column) : padded(feature, column));
      }
    }
    if (is_batch()) {
      results.insert(results.end(), lengths.begin(), lengths.end());
    }
  }

 private:
  bool reads_lists() const { return part_ == ExamplePart::kFeatureLists; }
  bool is_batch() const { return records_.rank() > 0; }

  std::string place(int64_t record) const {
    bool has_name = names_ && names_.size() > 0 && !names_.string_at(record).empty();
    return text(is_batch() ? text("record ", record) : "the record",
                has_name ? text(" (", quotation(names_.string_at(record)), ")") : "");
  }

  [[noreturn]] void refuse(const WantedFeature& feature, int64_t record, int64_t step, std::string_view flaw) const {
    invalid(reads_lists() ? text("step ", step, " of the feature list ") : "the feature ", quotation(feature.key),
            " of ", place(record), " ", flaw);
  }

  [[noreturn]] void refuse_missing(const WantedFeature& feature, int64_t record) const {
    std::string keys;
    int count = 0;
    formats::for_each_entry(records_.string_at(record), part_, [&](std::string_view key, std::string_view) {
      keys += ++count <= kMostKeysShown ? text(count > 1 ? ", " : "", quotation(key)) : "";
    });
    invalid(reads_lists() ? "Feature list " : "Feature: ", feature.key, " (data type: ", feature.dtype,
            ") is required but could not be found in ", place(record), ", which has ", count == 0 ? "none" : keys,
            count > kMostKeysShown ? " and more" : "", ". Correct the key, or give it ",
            reads_lists() ? "allow_missing=True." : "a default_value.");
  }

  // Finds each wanted key's bytes in every record, in one pass.
  void locate(const WantedFeatures& wanted) {
    using Key = std::pair<std::string_view, size_t>;
    std::vector<Key> keys;
    keys.reserve(wanted.sparse.size() + wanted.dense.size());
    for (const auto* group : {&wanted.sparse, &wanted.dense}) {
      for (const WantedFeature& feature : *group) {
        keys.emplace_back(feature.key, keys.size());
      }
    }
    std::ranges::sort(keys);
    found_.resize(keys.size() * records_.size());
    for (int64_t record = 0; record < records_.size(); ++record) {
      in_record(record, [&] {
        formats::for_each_entry(records_.string_at(record), part_, [&](std::string_view key, std::string_view value) {
          for (auto at = std::ranges::lower_bound(keys, key, {}, &Key::first); at != keys.end() && at->first == key;
               ++at) {
            found_[at->second * records_.size() + record] = value;
          }
        });
      });
    }
  }

  void in_record(int64_t record, FunctionRef<void()> read) const {
    try {
      read();
    } catch (const Error& error) {
      fail(error.code, "Could not parse ", place(record), ", ", quotation(records_.string_at(record)), "; ",
           error.message);
    }
  }

  Column read_column(const WantedFeature& feature, size_t number) const {
    Column column = {.steps = Dims(records_.size(), kMissing)};
    column.cells.reserve(records_.size());
    for (int64_t record = 0; record < records_.size(); ++record) {
      const std::optional<std::string_view>& bytes = found_[number * records_.size() + record];
      if (!bytes || (bytes->empty() && !reads_lists())) {
        continue;
      }
      int64_t& steps = column.steps[record] = 0;
      auto add = [&](std::string_view step) { column.cells.push_back({record, steps++, FeatureValues(step)}); };
      in_record(record, [&] { reads_lists() ? formats::for_each_step(*bytes, add) : add(*bytes); });
    }
    for (const Cell& cell : column.cells) {
      if (DType dtype = cell.values.dtype(); dtype != feature.dtype && dtype != DType::kInvalid) {
        refuse(feature, cell.record, cell.step, text("holds ", dtype, ", but is parsed as ", feature.dtype, "."));
      }
    }
    return column;
  }

  Tensors sparse_parts(const WantedFeature& feature, const Column& column) const {
    int64_t total = 0;
    int64_t widest = 0;
    int64_t steps = 0;
    for (const Cell& cell : column.cells) {
      total += cell.values.count();
      widest = std::max(widest, cell.values.count());
      steps = std::max(steps, cell.step + 1);
    }
    Dims dims = joined({records_.dims(), reads_lists() ? Dims{steps, widest} : Dims{widest}});
    Tensor indices(DType::kInt64, {total, std::ssize(dims)});
    Tensor values(feature.dtype, {total});
    auto* index = static_cast<int64_t*>(indices.data());
    int64_t offset = 0;
    for (const Cell& cell : column.cells) {
      cell.values.copy_to(values, offset);
      offset += cell.values.count();
      for (int64_t i = 0; i < cell.values.count(); ++i) {
        index = std::fill_n(index, is_batch() ? 1 : 0, cell.record);
        index = std::fill_n(index, reads_lists() ? 1 : 0, cell.step);
        *index++ = i;
      }
    }
    return {indices, values, int64_vector(dims)};
  }

  // Checked before anything is allocated for the shape.
  void require_full_cells(const WantedFeature& feature, const Column& column, int64_t size) const {
    for (const Cell& cell : column.cells) {
      if (cell.values.count() != size) {
        refuse(feature, cell.record, cell.step,
               text("has ", cell.values.count(), " values, but the shape ", feature.shape, " needs ", size,
                    ". Correct the shape, or use VarLenFeature if the length varies."));
      }
    }
  }

  Tensor fixed(const WantedFeature& feature, const Column& column) const {
    int64_t size = element_count(feature.shape.dims());
    require_full_cells(feature, column, size);
    if (auto gap = std::ranges::find(column.steps, kMissing);
        gap != column.steps.end() && feature.fallback.size() == 0) {
      refuse_missing(feature, gap - column.steps.begin());
    }
    Tensor result(feature.dtype, joined({records_.dims(), feature.shape.dims()}));
    for (int64_t record = 0; record < records_.size(); ++record) {
      if (column.steps[record] == kMissing) {
        result.copy_from(record * size, feature.fallback, 0, size);
      }
    }
    for (const Cell& cell : column.cells) {
      cell.values.copy_to(result, cell.record * size);
    }
    return result;
  }

  Tensor padded(const WantedFeature& feature, const Column& column) const {
    Dims step_dims = dims_from(feature.shape.dims(), 1);
    int64_t size = element_count(step_dims);
    int64_t widest = 0;
    for (const Cell& cell : column.cells) {
      int64_t count = cell.values.count();
      if (count > 0 && (size == 0 || count % size != 0)) {
        refuse(feature, cell.record, 0,
               text("has ", count, " values, which do not make steps of shape ", step_dims, "."));
      }
      widest = std::max(widest, count);
    }
    Tensor result(feature.dtype, joined({records_.dims(), {widest == 0 ? 0 : widest / size}, step_dims}));
    data::fill_with(result, feature.fallback);
    for (const Cell& cell : column.cells) {
      cell.values.copy_to(result, cell.record * widest);
    }
    return result;
  }

  Tensor steps_of(const WantedFeature& feature, Column& column) const {
    int64_t size = element_count(feature.shape.dims());
    require_full_cells(feature, column, size);
    int64_t longest = 0;
    for (int64_t record = 0; record < records_.size(); ++record) {
      if (column.steps[record] == kMissing && !feature.may_be_missing) {
        refuse_missing(feature, record);
      }
      column.steps[record] = std::max<int64_t>(column.steps[record], 0);
      longest = std::max(longest, column.steps[record]);
    }
    Tensor result = Tensor::zeros(feature.dtype, joined({records_.dims(), {longest}, feature.shape.dims()}));
    for (const Cell& cell : column.cells) {
      cell.values.copy_to(result, (cell.record * longest + cell.step) * size);
    }
    return result;
  }

  const Tensor& records_;
  const Tensor& names_;
  ExamplePart part_;
  std::vector<std::optional<std::string_view>> found_;  // By wanted key, then by record.
};

}  // namespace

void parse_features(const Tensor& records, const Tensor& names, const WantedFeatures& wanted, Tensors& results) {
  Parser(records, names, ExamplePart::kFeatures).parse(wanted, results);
}

void parse_feature_lists(const Tensor& records, const Tensor& names, const WantedFeatures& wanted, Tensors& results) {
  Parser(records, names, ExamplePart::kFeatureLists).parse(wanted, results);
}

}  // namespace graphmill::ops
