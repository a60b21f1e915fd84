#include "base/cores.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

namespace graphmill {
namespace {

class CpuQuota : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(root_); }

  void write(const std::string& path, const std::string& contents) {
    std::filesystem::create_directories((root_ / path).parent_path());
    std::ofstream(root_ / path) << contents;
  }

  std::optional<double> quota() const { return cpu_quota(root_); }

 private:
  std::filesystem::path root_ = testing::TempDir() + "cpu_quota_" + std::to_string(getpid());
};

TEST_F(CpuQuota, IsTheTightestOfAGroupAndItsParents) {
  write("proc/self/cgroup", "0::/jobs/training\n");
  write("sys/fs/cgroup/jobs/training/cpu.max", "max 100000\n");
  EXPECT_EQ(quota(), std::nullopt);
  write("sys/fs/cgroup/cpu.max", "800000 100000\n");
  write("sys/fs/cgroup/jobs/cpu.max", "250000 100000\n");
  EXPECT_EQ(quota(), 2.5);
}

TEST_F(CpuQuota, ComesFromTheCpuControllerInVersionOne) {
  write("proc/self/cgroup", "3:cpuset:/other\n2:cpu,cpuacct:/docker/abc\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "50000\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(quota(), std::nullopt);
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "150000\n");
  EXPECT_EQ(quota(), 3);
}

}  // namespace
}  // namespace graphmill
