#include "base/cpu_quota.h"

#include <gtest/gtest.h>

#include <map>

#include "toolchain/files.h"

namespace opwright {
namespace {

constexpr const char* kUnified =
    "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
    "30 22 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n";

std::optional<long> quota_of(const char* mounts, const char* groups,
                             const std::map<std::string, std::string>& files) {
  const toolchain::TemporaryDirectory root;
  toolchain::update_file(root.path() / "proc/self/mountinfo", mounts);
  toolchain::update_file(root.path() / "proc/self/cgroup", groups);
  for (const auto& [path, text] : files)
    toolchain::update_file(root.path() / "sys/fs/cgroup" / path, text + '\n');
  return cpu_quota(root.path().string());
}

TEST(CpuQuota, IsRoundedUp) {
  EXPECT_EQ(quota_of(kUnified, "0::/\n", {{"cpu.max", "250000 100000"}}), 3);
  EXPECT_EQ(quota_of(kUnified, "0::/\n", {{"cpu.max", "200000 100000"}}), 2);
  EXPECT_EQ(quota_of(kUnified, "0::/\n", {{"cpu.max", "1000 100000"}}), 1);
}

TEST(CpuQuota, MayBeMissing) {
  EXPECT_EQ(quota_of(kUnified, "0::/\n", {{"cpu.max", "max 100000"}}), std::nullopt);
  EXPECT_EQ(quota_of(kUnified, "0::/\n", {}), std::nullopt);
  EXPECT_EQ(quota_of("", "", {}), std::nullopt);
}

TEST(CpuQuota, IsTheLeastOfAGroupAndThoseAboveIt) {
  EXPECT_EQ(quota_of(kUnified, "0::/jobs/mine/step\n",
                     {{"jobs/cpu.max", "800000 100000"},
                      {"jobs/mine/cpu.max", "400000 100000"},
                      {"jobs/mine/step/cpu.max", "max 100000"},
                      {"jobs/other/cpu.max", "100000 100000"}}),
            4);
}

TEST(CpuQuota, ComesFromVersionOneWhereThatHasTheController) {
  const char* mounts =
      "31 30 0:27 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n"
      "32 30 0:28 / /sys/fs/cgroup/cpuset rw - cgroup cgroup rw,cpuset\n"
      "33 30 0:29 / /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n";
  EXPECT_EQ(quota_of(mounts, "3:cpuset:/other\n2:cpu,cpuacct:/mine\n0::/\n",
                     {{"cpu,cpuacct/cpu.cfs_quota_us", "-1"},
                      {"cpu,cpuacct/cpu.cfs_period_us", "100000"},
                      {"cpu,cpuacct/mine/cpu.cfs_quota_us", "150000"},
                      {"cpu,cpuacct/mine/cpu.cfs_period_us", "50000"}}),
            3);
}

TEST(CpuQuota, IsFoundInAContainerThatMountsItsOwnGroup) {
  const char* mounts = "33 30 0:29 /docker/abc /sys/fs/cgroup/cpu ro - cgroup cgroup rw,cpu\n";
  EXPECT_EQ(quota_of(mounts, "2:cpu:/docker/abc\n",
                     {{"cpu/cpu.cfs_quota_us", "200000"}, {"cpu/cpu.cfs_period_us", "100000"}}),
            2);
}

}  // namespace
}  // namespace opwright
