// TensorFlow's DenseHashTable. It differs from any other table in its checkpoints, which hold an array of buckets.
#pragma once

#include "data/lookup_table.h"

namespace graphmill::data {

struct BucketOptions {
  Tensor empty_key;
  Tensor deleted_key;  // The oldest op has none.
  int64_t initial_count;
  float max_load;
};

class BucketTable final : public LookupTable {
 public:
  BucketTable(EntryType value, BucketOptions options);

  // Each key lies in the bucket where TensorFlow will look for it, since that restores the array as it is.
  TableEntries export_entries() const override;
  void import_entries(const TableEntries& buckets) override;

 private:
  Dims check_keys(const Tensor& keys) const override;
  bool is_reserved(const Tensor& keys, int64_t entry) const;

  BucketOptions options_;
  int64_t key_size_;
  int64_t value_size_;
};

}  // namespace graphmill::data
