#include "report/suppressions.h"

#include <gmock/gmock.h>

namespace opwright::report {
namespace {

// ICPU_RUN_KF names a kernel as the program spells it.
TEST(Suppressions, AKernelsNameMayHaveANamespace) {
  Report report;
  for (const char* kernel : {"mine::add", "mine::sub"})
    report.findings.push_back({.hazard = OW_HAZARD_PIPE_RACE, .kernel = kernel});
  const Suppressions known("pipe-race kernel:mine::add\n* kernel:mine::sub:7\n", "known");
  EXPECT_THAT(known.apply(report), testing::ElementsAre("known:2"));
  EXPECT_THAT(report.findings, testing::ElementsAre(testing::Field(&Finding::kernel, "mine::sub")));
}

}  // namespace
}  // namespace opwright::report
