#include "data/lookup_table.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <mutex>

#include "base/error.h"
#include "base/limits.h"
#include "formats/text_fields.h"

namespace graphmill::data {
namespace {

constexpr int64_t kAbsent = -1;
constexpr size_t kIndexEntryBytes = 96;  // With the spare slots of a hash map that has just grown.

std::string_view raw_bytes(const Tensor& tensor, int64_t offset, int64_t count) {
  size_t width = dtype_size(tensor.dtype());
  return {static_cast<const char*>(tensor.data()) + offset * width, count * width};
}

Dims followed_by(Dims leading, const Dims& trailing) {
  leading.insert(leading.end(), trailing.begin(), trailing.end());
  return leading;
}

// The first `count` rows of `rows`, in a new tensor with room for `capacity`.
Tensor resized(const Tensor& rows, int64_t count, int64_t capacity) {
  Dims dims = rows.dims();
  dims[0] = 1;
  int64_t width = element_count(dims);
  dims[0] = capacity;
  Tensor result(rows.dtype(), dims);
  result.copy_from(0, rows, 0, count * width);
  return result;
}

}  // namespace

bool same_elements(const Tensor& a, int64_t a_offset, const Tensor& b, int64_t b_offset, int64_t count) {
  if (a.dtype() != DType::kString) {
    return raw_bytes(a, a_offset, count) == raw_bytes(b, b_offset, count);
  }
  for (int64_t i = 0; i < count; ++i) {
    if (a.string_at(a_offset + i) != b.string_at(b_offset + i)) {
      return false;
    }
  }
  return true;
}

// The entries as rows of two tensors, with an index from each key's bytes to its row.
class LookupTable::Rows {
 public:
  Rows(const EntryType& key, const EntryType& value, int64_t capacity)
      : keys(key.dtype, followed_by({capacity}, key.dims)),
        values(value.dtype, followed_by({capacity}, value.dims)),
        key_size(element_count(key.dims)),
        value_size(element_count(value.dims)) {
    require_memory(capacity * kIndexEntryBytes);
    index_.reserve(capacity);
  }

  int64_t count() const { return std::ssize(index_); }

  int64_t row_of(const Tensor& from, int64_t entry) const {
    std::string scratch;
    auto found = index_.find(bytes_of(from, entry, scratch));
    return found == index_.end() ? kAbsent : found->second;
  }

  void put(const Tensor& new_keys, const Tensor& new_values, int64_t entry) {
    if (count() == keys.dims()[0]) {
      Tensor more_keys = resized(keys, count(), 2 * count() + 1);
      values = resized(values, count(), 2 * count() + 1);
      keys = more_keys;
    }
    std::string scratch;
    const absl::string_view key = bytes_of(new_keys, entry, scratch);
    index_charge_.add(kIndexEntryBytes + key.size());
    const auto [place, is_new] = index_.try_emplace(key, count());
    if (!is_new) {
      index_charge_.reduce(kIndexEntryBytes + key.size());
    }
    copy_row(place->second, new_keys, new_values, entry);
  }

  // The last row takes the place of the one that goes.
  void erase(const Tensor& from, int64_t entry) {
    std::string scratch;
    auto gone = index_.extract(bytes_of(from, entry, scratch));
    if (gone) {
      index_charge_.reduce(kIndexEntryBytes + gone.key().size());
    }
    if (gone && gone.mapped() != count()) {
      index_.at(bytes_of(keys, count(), scratch)) = gone.mapped();
      copy_row(gone.mapped(), keys, values, count());
    }
  }

  bool has_value(int64_t row, const Tensor& other_values, int64_t entry) const {
    return row != kAbsent && same_elements(values, row * value_size, other_values, entry * value_size, value_size);
  }

  Tensor keys;
  Tensor values;
  const int64_t key_size;
  const int64_t value_size;

 private:
  absl::string_view bytes_of(const Tensor& from, int64_t entry, std::string& scratch) const {
    std::string_view bytes;
    if (from.dtype() != DType::kString) {
      bytes = raw_bytes(from, entry * key_size, key_size);
    } else if (key_size == 1) {
      bytes = from.string_at(entry);
    } else {
      scratch.clear();
      for (int64_t i = entry * key_size; i < (entry + 1) * key_size; ++i) {
        scratch += text(from.string_at(i).size(), ":", from.string_at(i));
      }
      bytes = scratch;
    }
    return {bytes.data(), bytes.size()};
  }

  void copy_row(int64_t row, const Tensor& from_keys, const Tensor& from_values, int64_t entry) const {
    keys.copy_from(row * key_size, from_keys, entry * key_size, key_size);
    values.copy_from(row * value_size, from_values, entry * value_size, value_size);
  }

  absl::flat_hash_map<std::string, int64_t> index_;
  Charge index_charge_;
};

LookupTable::LookupTable(EntryType key, EntryType value, bool is_mutable)
    : key_(std::move(key)),
      value_(std::move(value)),
      is_mutable_(is_mutable),
      rows_(is_mutable ? std::make_unique<Rows>(key_, value_, 0) : nullptr) {}

LookupTable::~LookupTable() = default;

int64_t LookupTable::size() const {
  std::shared_lock lock(mutex_);
  return rows_ ? rows_->count() : 0;
}

bool LookupTable::is_filled() const {
  std::shared_lock lock(mutex_);
  return rows_ != nullptr;
}

Dims LookupTable::check_keys(const Tensor& keys) const {
  const Dims& dims = keys.dims();
  if (keys.dtype() != key_.dtype || dims.size() < key_.dims.size() ||
      !std::equal(key_.dims.rbegin(), key_.dims.rend(), dims.rbegin())) {
    invalid("each key of the table '", name, "' is ", key_.dtype, key_.dims, ", but got ", keys.dtype(), dims, ".");
  }
  return {dims.begin(), dims.end() - std::ssize(key_.dims)};
}

int64_t LookupTable::check_entries(const Tensor& keys, const Tensor& values) const {
  Dims leading = check_keys(keys);
  if (Dims wanted = followed_by(leading, value_.dims); values.dtype() != value_.dtype || values.dims() != wanted) {
    invalid("keys of shape ", keys.dims(), " need values of ", value_.dtype, wanted, " in the table '", name,
            "', but got ", values.dtype(), values.dims(), ".");
  }
  return element_count(leading);
}

void LookupTable::require_mutable() const {
  if (!is_mutable_) {
    fail(ErrorCode::kUnimplemented, "the table '", name, "' cannot change; use a MutableHashTable.");
  }
}

Tensor LookupTable::find(const Tensor& keys, const Tensor& fallback) const {
  Dims leading = check_keys(keys);
  if (fallback.dtype() != value_.dtype || fallback.dims() != value_.dims) {
    invalid("each value of the table '", name, "' is ", value_.dtype, value_.dims, ", but the default is ",
            fallback.dtype(), fallback.dims(), ".");
  }
  std::shared_lock lock(mutex_);
  if (!rows_) {
    fail(
        ErrorCode::kFailedPrecondition,
        "Table not initialized. Run tf.tables_initializer() first; tf.global_variables_initializer() fills no tables.");
  }
  Tensor result(value_.dtype, followed_by(leading, value_.dims));
  int64_t width = rows_->value_size;
  // Searching in a loop of its own lets the cache misses of neighbouring keys overlap.
  Dims found(element_count(leading));
  for (int64_t entry = 0; entry < std::ssize(found); ++entry) {
    found[entry] = rows_->row_of(keys, entry);
  }
  for (int64_t entry = 0; entry < std::ssize(found); ++entry) {
    int64_t row = found[entry];
    result.copy_from(entry * width, row == kAbsent ? fallback : rows_->values, row == kAbsent ? 0 : row * width, width);
  }
  return result;
}

void LookupTable::insert(const Tensor& keys, const Tensor& values) {
  require_mutable();
  int64_t count = check_entries(keys, values);
  std::lock_guard lock(mutex_);
  for (int64_t entry = 0; entry < count; ++entry) {
    rows_->put(keys, values, entry);
  }
}

void LookupTable::remove(const Tensor& keys) {
  require_mutable();
  int64_t count = element_count(check_keys(keys));
  std::lock_guard lock(mutex_);
  for (int64_t entry = 0; entry < count; ++entry) {
    rows_->erase(keys, entry);
  }
}

void LookupTable::fill(const TableEntries& entries, FunctionRef<std::string(int64_t)> place) {
  const auto& [keys, values] = entries;
  int64_t count = check_entries(keys, values);
  auto rows = std::make_unique<Rows>(key_, value_, count);
  for (int64_t entry = 0; entry < count; ++entry) {
    if (int64_t row = is_mutable_ ? kAbsent : rows->row_of(keys, entry);
        row != kAbsent && !rows->has_value(row, values, entry)) {
      int64_t first = 0;
      while (!same_elements(keys, first, keys, entry, 1)) {
        ++first;
      }
      fail(ErrorCode::kFailedPrecondition, "HashTable has different value for same key: ",
           key_.dtype == DType::kString ? formats::quotation(keys.string_at(entry)) : keys.format_element(entry),
           " is at ", place(first), " and again at ", place(entry), ". Remove one of them.");
    }
    rows->put(keys, values, entry);
  }
  std::lock_guard lock(mutex_);
  if (!is_mutable_ && rows_) {
    bool is_same = rows->count() == rows_->count();
    for (int64_t row = 0; is_same && row < rows->count(); ++row) {
      is_same = rows_->has_value(rows_->row_of(rows->keys, row), rows->values, row);
    }
    if (!is_same) {
      fail(ErrorCode::kFailedPrecondition, "Table already initialized, with other entries. Use a MutableHashTable.");
    }
  }
  rows_ = std::move(rows);
}

TableEntries LookupTable::export_entries() const {
  std::shared_lock lock(mutex_);
  if (!rows_) {
    fail(ErrorCode::kAborted, "Table not initialized. Run tf.tables_initializer() before exporting it.");
  }
  int64_t count = rows_->count();
  return {resized(rows_->keys, count, count), resized(rows_->values, count, count)};
}

void LookupTable::import_entries(const TableEntries& entries) {
  fill(entries, [](int64_t entry) { return text("index ", entry); });
}

}  // namespace graphmill::data
