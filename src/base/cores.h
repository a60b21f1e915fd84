// How many cores the process may keep busy.
#pragma once

#include <optional>
#include <string>

namespace graphmill {

// OMP_NUM_THREADS if that is set. Otherwise the cores of the affinity mask, or fewer if a container's quota says so.
// The ranks that Open MPI starts on one machine share its cores evenly.
int usable_cores();

// Unless told otherwise, Open MPI ties each rank of a job of one or two to a single core, which would leave the rest of
// the machine idle. This gives such a rank the cores of its launcher, so it must come before any parallel work.
void loosen_default_binding();

// The tightest CPU quota of the process's cgroups and their parents, in cores. `root` is where /proc and /sys are.
std::optional<double> cpu_quota(const std::string& root);

}  // namespace graphmill
