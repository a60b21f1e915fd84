// LevelDB's sorted table, which is a V2 checkpoint's index and the whole of a V1 checkpoint. It holds blocks of
// entries, an index block with the place of each of those, and a footer with the place of the index.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/function_ref.h"
#include "formats/file.h"

namespace graphmill::formats {

// Verifies checksums, and raises DataLoss for a damaged file. Threads may share it. LevelDB's own reader believes
// whatever has a valid checksum: it allocates any size that is claimed, and reads past a block if two lengths overflow.
class TableReader {
 public:
  // The offset is that of the entry's block.
  using Visit = FunctionRef<void(std::string_view key, std::string_view value, uint64_t offset)>;

  explicit TableReader(const std::string& path);

  const std::string& path() const { return file_.path(); }
  void for_each(Visit visit) const;
  void find(std::string_view key, Visit visit) const;  // The key must be there.

 private:
  struct Block {
    uint64_t offset;
    uint64_t size;          // Without its trailer.
    std::string key_bound;  // None of its keys is greater, and all those of the next block are.
  };

  // Takes an offset and a size from the front of `bytes`, which were read at `place`.
  Block take_block(std::string_view& bytes, uint64_t place) const;
  std::string contents_of(const Block& block) const;
  void visit_entries(const Block& block, Visit visit) const;

  InputFile file_;
  uint64_t size_;
  std::vector<Block> blocks_;
};

using TableEntries = std::map<std::string, std::string>;

void write_table(const std::string& path, const TableEntries& entries);

}  // namespace graphmill::formats
