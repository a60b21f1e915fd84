// Filling a table from a text file with an entry on each line.
#pragma once

#include <string>

#include "data/lookup_table.h"

namespace graphmill::data {

struct VocabularyFormat {
  // Each of these two is the number of a column, or one of these.
  static constexpr int64_t kWholeLine = -2;
  static constexpr int64_t kLineNumber = -1;
  int64_t key_column;
  int64_t value_column;

  int64_t size;  // The lines to read, or -1 for all.
  std::string delimiter;
};

void fill_from_file(LookupTable& table, const std::string& path, const VocabularyFormat& format);

}  // namespace graphmill::data
