// An input of the checkpoint target is its kind, a table, and after the table's magic number a V2 data file.
#pragma once

#include <string_view>

#include "support.h"

namespace graphmill::fuzz {

inline constexpr std::string_view kTableMagic = "\x57\xfb\x80\x8b\x24\x75\x47\xdb";

struct CheckpointInput {
  enum Kind { kV2, kV1, kStateFile, kKindCount };

  explicit CheckpointInput(std::string_view input) : kind(take_option(input, kKindCount)) {
    const size_t magic = input.find(kTableMagic);
    table = input.substr(0, magic == std::string_view::npos ? magic : magic + kTableMagic.size());
    data = input.substr(table.size());
  }

  int kind;
  std::string_view table;  // Or the state file.
  std::string_view data;
};

}  // namespace graphmill::fuzz
