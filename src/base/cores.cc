#include "base/cores.h"

#include <sched.h>

#include <algorithm>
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

int cores_in_affinity_mask() {
  cpu_set_t cores;
  bool is_known = sched_getaffinity(0, sizeof(cores), &cores) == 0;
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
  const char* wanted = std::getenv("OMP_NUM_THREADS");
  if (int count = wanted == nullptr ? 0 : std::atoi(wanted); count > 0) {
    return count;
  }
  int cores = cores_in_affinity_mask();
  std::optional<double> quota = cpu_quota("/");
  // A thread that the quota stops half way would hold up all the others, so a fraction of a core goes unused.
  return quota ? std::clamp(static_cast<int>(*quota), 1, cores) : cores;
}

}  // namespace graphmill
