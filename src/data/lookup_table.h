// Hash tables from keys to values, which any number of threads may use.
#pragma once

#include <memory>
#include <shared_mutex>
#include <string>

#include "base/function_ref.h"
#include "graph/session_state.h"

namespace graphmill::data {

// The dtype and shape of one key, or of one value.
struct EntryType {
  DType dtype;
  Dims dims;
};

struct TableEntries {
  Tensor keys;
  Tensor values;
};

// Tensors of keys and values have any leading axes, and then those of their EntryType.
class LookupTable : public Resource {
 public:
  // A table that is not mutable is filled once, and refuses lookups until then.
  LookupTable(EntryType key, EntryType value, bool is_mutable);
  ~LookupTable() override;

  const EntryType& key_type() const { return key_; }
  const EntryType& value_type() const { return value_; }
  int64_t size() const;
  bool is_filled() const;

  Tensor find(const Tensor& keys, const Tensor& fallback) const;
  void insert(const Tensor& keys, const Tensor& values);
  void remove(const Tensor& keys);
  // Replaces all entries. One that is not mutable refuses a key with two values, and a second filling that differs.
  // `place` says where an entry came from, such as "line 3".
  void fill(const TableEntries& entries, FunctionRef<std::string(int64_t)> place);

  // The form in which checkpoints hold the table.
  virtual TableEntries export_entries() const;
  virtual void import_entries(const TableEntries& entries);

 protected:
  // Returns the leading axes.
  virtual Dims check_keys(const Tensor& keys) const;

 private:
  class Rows;

  int64_t check_entries(const Tensor& keys, const Tensor& values) const;
  void require_mutable() const;

  EntryType key_;
  EntryType value_;
  bool is_mutable_;
  mutable std::shared_mutex mutex_;
  std::unique_ptr<Rows> rows_;  // Null until the table is filled.
};

// Whether `count` elements of two tensors of one dtype, which is not resource or variant, have the same bits.
bool same_elements(const Tensor& a, int64_t a_offset, const Tensor& b, int64_t b_offset, int64_t count);

}  // namespace graphmill::data
