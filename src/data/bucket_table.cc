#include "data/bucket_table.h"

#include <bit>
#include <cmath>

#include "base/error.h"
#include "base/stable_hashes.h"

namespace graphmill::data {
namespace {

uint64_t hash_of(const Tensor& keys, int64_t entry, int64_t key_size) {
  auto element_hash = [&](int64_t i) {
    return keys.dtype() == DType::kString ? murmur_hash(keys.string_at(i)) : static_cast<uint64_t>(keys.int_at(i));
  };
  if (key_size == 1) {
    return element_hash(entry);
  }
  uint64_t hash = 0;
  for (int64_t i = entry * key_size; i < (entry + 1) * key_size; ++i) {
    hash ^= element_hash(i) + 0x9e3779b97f4a7800 + (hash << 10) + (hash >> 4);
  }
  return hash;
}

Tensor rows_of(const EntryType& type, int64_t count) {
  Dims dims = type.dims;
  dims.insert(dims.begin(), count);
  return {type.dtype, dims};
}

}  // namespace

BucketTable::BucketTable(EntryType value, BucketOptions options)
    : LookupTable({options.empty_key.dtype(), options.empty_key.dims()}, std::move(value), true),
      options_(std::move(options)),
      key_size_(options_.empty_key.size()),
      value_size_(element_count(value_type().dims)) {
  const auto& [empty, deleted, initial_count, max_load] = options_;
  if (empty.rank() > 1 || empty.size() == 0 || (deleted && deleted.dims() != empty.dims())) {
    invalid("empty_key and deleted_key must be scalars or vectors of one length, but empty_key has shape ",
            empty.dims(), deleted ? text(" and deleted_key ", deleted.dims()) : "", ".");
  }
  if (deleted && same_elements(empty, 0, deleted, 0, key_size_)) {
    invalid("empty_key and deleted_key must differ.");
  }
  if (initial_count < 4 || !std::has_single_bit(static_cast<uint64_t>(initial_count))) {
    invalid("initial_num_buckets must be a power of 2 from 4 up, but is ", initial_count, ".");
  }
  if (std::isnan(max_load) || max_load <= 0 || max_load >= 1) {
    invalid("max_load_factor must lie between 0 and 1, but is ", max_load, ".");
  }
}

bool BucketTable::is_reserved(const Tensor& keys, int64_t entry) const {
  auto is = [&](const Tensor& mark) { return mark && same_elements(keys, entry * key_size_, mark, 0, key_size_); };
  return is(options_.empty_key) || is(options_.deleted_key);
}

Dims BucketTable::check_keys(const Tensor& keys) const {
  Dims leading = LookupTable::check_keys(keys);
  for (int64_t entry = 0, count = element_count(leading); entry < count; ++entry) {
    if (is_reserved(keys, entry)) {
      invalid("the key at ", unravel(entry, leading), " is the table's empty_key or deleted_key. For those, choose ",
              "values that never occur.");
    }
  }
  return leading;
}

TableEntries BucketTable::export_entries() const {
  auto [keys, values] = LookupTable::export_entries();
  int64_t count = keys.dims()[0];
  int64_t buckets = options_.initial_count;
  while (static_cast<double>(count) > static_cast<double>(buckets) * options_.max_load) {
    buckets = element_count({buckets, 2});
  }
  TableEntries array = {Tensor(keys.dtype(), {buckets, key_size_}),
                        Tensor::zeros(values.dtype(), {buckets, value_size_})};
  for (int64_t bucket = 0; bucket < buckets; ++bucket) {
    array.keys.copy_from(bucket * key_size_, options_.empty_key, 0, key_size_);
  }
  for (int64_t entry = 0; entry < count; ++entry) {
    auto bucket = static_cast<int64_t>(hash_of(keys, entry, key_size_) % buckets);
    for (int64_t stride = 1; !is_reserved(array.keys, bucket); ++stride) {
      bucket = (bucket + stride) % buckets;
    }
    array.keys.copy_from(bucket * key_size_, keys, entry * key_size_, key_size_);
    array.values.copy_from(bucket * value_size_, values, entry * value_size_, value_size_);
  }
  return array;
}

void BucketTable::import_entries(const TableEntries& buckets) {
  const auto& [keys, values] = buckets;
  int64_t count = keys.size() / key_size_;
  if (keys.dtype() != key_type().dtype || values.dtype() != value_type().dtype ||
      keys.dims() != Dims{count, key_size_} || values.dims() != Dims{count, value_size_}) {
    invalid("the table '", name, "' needs buckets of ", key_type().dtype, Shape{kUnknown, key_size_}, " and ",
            value_type().dtype, Shape{kUnknown, value_size_}, ", but got ", keys.dtype(), keys.dims(), " and ",
            values.dtype(), values.dims(), ".");
  }
  Dims used;
  for (int64_t bucket = 0; bucket < count; ++bucket) {
    if (!is_reserved(keys, bucket)) {
      used.push_back(bucket);
    }
  }
  TableEntries entries = {rows_of(key_type(), std::ssize(used)), rows_of(value_type(), std::ssize(used))};
  for (int64_t entry = 0; entry < std::ssize(used); ++entry) {
    entries.keys.copy_from(entry * key_size_, keys, used[entry] * key_size_, key_size_);
    entries.values.copy_from(entry * value_size_, values, used[entry] * value_size_, value_size_);
  }
  LookupTable::import_entries(entries);
}

}  // namespace graphmill::data
