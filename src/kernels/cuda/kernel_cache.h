// Compiled kernels on disk, in graphmill/cuda under the user's cache folder. It may be deleted at any time, so an entry
// that cannot be read or written only costs a compilation.
#pragma once

#include <optional>
#include <string>

namespace graphmill::cuda {

std::optional<std::string> find_cached_kernel(const std::string& key);
void cache_kernel(const std::string& key, const std::string& image);

}  // namespace graphmill::cuda
