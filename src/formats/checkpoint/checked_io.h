// Moves many large runs of bytes between memory and files on all cores, and checksums each on the way.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/file.h"

namespace graphmill::formats {

struct ReadRun {
  const InputFile* file;
  uint64_t offset;
  std::span<char> into;
};

// Both return each run's CRC-32C.
std::vector<uint32_t> read_runs(std::span<const ReadRun> runs);
// Makes a file of the runs. The checksums are those of the file's bytes even if another thread changes the runs.
std::vector<uint32_t> write_runs(const std::string& path, std::span<const std::string_view> runs);

}  // namespace graphmill::formats
