// LevelDB's sorted table, which is a V2 checkpoint's index and the whole of a V1 checkpoint.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "base/function_ref.h"

namespace graphmill::formats {

// Verifies checksums, and raises DataLoss for a damaged file.
class TableReader {
 public:
  // The offset is that of the entry's block.
  using Visit = FunctionRef<void(std::string_view key, std::string_view value, uint64_t offset)>;

  explicit TableReader(const std::string& path);
  TableReader(TableReader&& other) noexcept;
  TableReader& operator=(TableReader&& other) noexcept;
  ~TableReader();

  const std::string& path() const;
  void for_each(Visit visit) const;
  void find(std::string_view key, Visit visit) const;  // The key must be there.

 private:
  struct State;
  std::unique_ptr<State> state_;
};

using TableEntries = std::map<std::string, std::string>;

void write_table(const std::string& path, const TableEntries& entries);

}  // namespace graphmill::formats
