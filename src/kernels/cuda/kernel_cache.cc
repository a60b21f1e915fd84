// A file holds its whole key, the image's fingerprint and the image, since a driver may crash on a damaged one.
#include "kernels/cuda/kernel_cache.h"

#include <absl/strings/str_cat.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/stable_hashes.h"

namespace graphmill::cuda {
namespace {

namespace fs = std::filesystem;

constexpr size_t kHashDigits = 16;

std::string hash_of(std::string_view bytes) { return absl::StrCat(absl::Hex(fingerprint(bytes), absl::kZeroPad16)); }

// Empty if the user has no cache folder.
fs::path path_of(const std::string& key) {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  if (cache != nullptr && *cache == '/') {
    return fs::path(cache) / "graphmill/cuda" / hash_of(key);
  }
  return home != nullptr ? fs::path(home) / ".cache/graphmill/cuda" / hash_of(key) : fs::path();
}

}  // namespace

std::optional<std::string> find_cached_kernel(const std::string& key) {
  std::ostringstream stream;
  stream << std::ifstream(path_of(key), std::ios::binary).rdbuf();
  std::string entry = std::move(stream).str();
  if (!entry.starts_with(key) || entry.size() < key.size() + kHashDigits) {
    return std::nullopt;
  }
  std::string image = entry.substr(key.size() + kHashDigits);
  return entry.substr(key.size(), kHashDigits) == hash_of(image) ? std::optional(std::move(image)) : std::nullopt;
}

void cache_kernel(const std::string& key, const std::string& image) {
  fs::path path = path_of(key);
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  if (error) {
    return;
  }
  fs::path draft = absl::StrCat(path.string(), ".", gettid());
  std::ofstream(draft, std::ios::binary) << key << hash_of(image) << image;
  fs::rename(draft, path, error);
}

}  // namespace graphmill::cuda
