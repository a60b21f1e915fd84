#include "base/cores.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <thread>

namespace graphmill {
namespace {

namespace fs = std::filesystem;

// Without a quota, version 2 says "max" and version 1 says -1.
std::optional<double> quota_in(const fs::path& folder) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
    std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
    std::ifstream(folder / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? std::optional(quota / period) : std::nullopt;
}

int number_in_environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? 0 : static_cast<int>(std::strtol(value, nullptr, 10));
}

int cores_in_affinity_mask(pid_t process) {
  cpu_set_t cores;
  bool is_known = sched_getaffinity(process, sizeof(cores), &cores) == 0;
  return is_known ? CPU_COUNT(&cores) : std::max<int>(std::thread::hardware_concurrency(), 1);
}

}  // namespace

std::optional<double> cpu_quota(const std::string& root) {
  std::optional<double> tightest;
  std::ifstream memberships(fs::path(root) / "proc/self/cgroup");
  std::string number;
  std::string controllers;
  std::string group;
  while (std::getline(memberships, number, ':') && std::getline(memberships, controllers, ':') &&
         std::getline(memberships, group)) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) {
      continue;
    }
    // A container sees its own group as the top folder, so every folder on the way down counts.
    fs::path folder = fs::path(root) / "sys/fs/cgroup" / controllers;
    for (const fs::path& part : fs::path(group)) {
      folder /= part.relative_path();
      if (std::optional<double> quota = quota_in(folder)) {
        tightest = std::min(*quota, tightest.value_or(*quota));
      }
    }
  }
  return tightest;
}

int usable_cores() {
  if (int count = number_in_environment("OMP_NUM_THREADS"); count > 0) {
    return count;
  }
  int own = cores_in_affinity_mask(0);
  int ranks = std::max(number_in_environment("OMPI_COMM_WORLD_LOCAL_SIZE"), 1);
  int shared = ranks > 1 ? std::max(own, cores_in_affinity_mask(getppid())) : own;
  // A thread that the quota stops half way would hold up all the others, so a fraction of a core goes unused.
  if (std::optional<double> quota = cpu_quota("/")) {
    shared = std::min(shared, static_cast<int>(*quota));
  }
  return std::clamp(shared / ranks, 1, own);
}

void loosen_default_binding() {
  // mpirun passes its options on in these.
  constexpr std::array kPlacements = {"OMPI_MCA_hwloc_base_binding_policy", "OMPI_MCA_hwloc_base_cpu_list",
                                      "OMPI_MCA_hwloc_base_cpu_set", "OMPI_MCA_rmaps_base_mapping_policy",
                                      "OMPI_MCA_orte_rankfile"};
  bool is_default = number_in_environment("OMPI_MCA_orte_bound_at_launch") == 1 &&
                    number_in_environment("OMPI_COMM_WORLD_SIZE") <= 2 &&
                    std::ranges::none_of(kPlacements, [](const char* name) { return std::getenv(name) != nullptr; });
  cpu_set_t cores;
  // With a core for each rank and none to spare, the binding is as good as any.
  bool leaves_cores_idle = cores_in_affinity_mask(getppid()) >
                           cores_in_affinity_mask(0) * number_in_environment("OMPI_COMM_WORLD_LOCAL_SIZE");
  if (is_default && leaves_cores_idle && sched_getaffinity(getppid(), sizeof(cores), &cores) == 0) {
    sched_setaffinity(0, sizeof(cores), &cores);
  }
}

}  // namespace graphmill
