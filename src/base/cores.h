// How many cores the process may keep busy.
#pragma once

#include <optional>
#include <string>

namespace graphmill {

// OMP_NUM_THREADS if that is set. Otherwise the cores of the affinity mask, or fewer if a container's quota says so.
int usable_cores();

// The tightest CPU quota of the process's cgroups and their parents, in cores. `root` is where /proc and /sys are.
std::optional<double> cpu_quota(const std::string& root);

}  // namespace graphmill
