#include "toolchain/compiler_arguments.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/error.h"

namespace opwright::toolchain {
namespace {

using ::testing::ElementsAre;

TEST(CompilerArguments, SortsFlagsByTheirStep) {
  const auto parsed =
      parse_compiler_arguments({"-xcce", "k.cpp", "-x", "c++", "main.cpp", "old.o", "-DA=1", "-I",
                                "a b", "-O3", "--cce-aicore-arch=dav-c220-vec", "-mllvm",
                                "-cce-stack=1", "--cce-auto-sync", "-lm", "-o", "out"});
  ASSERT_EQ(parsed.sources.size(), 2);
  EXPECT_EQ(parsed.sources[0].language, Language::kAscendC);
  EXPECT_EQ(parsed.sources[1].language, Language::kCxx);
  EXPECT_THAT(parsed.flags.preprocessor, ElementsAre("-D", "A=1", "-I", "a b"));
  EXPECT_THAT(parsed.flags.common, ElementsAre("-O3"));
  EXPECT_EQ(parsed.flags.built_for, "dav-c220-vec");
  ASSERT_EQ(parsed.link_items.size(), 4);
  EXPECT_EQ(parsed.link_items[2].argument, "old.o");
  EXPECT_EQ(parsed.output, "out");
}

TEST(CompilerArguments, ReadsResponseFiles) {
  const TemporaryDirectory folder;
  write_file(folder.path() / "flags", "\"-DTEXT=\\\"a b\\\"\"\r\n-I 'c d'  e\\ f.asc");
  const auto parsed = parse_compiler_arguments({"@" + (folder.path() / "flags").string()});
  EXPECT_THAT(parsed.flags.preprocessor, ElementsAre("-D", "TEXT=\"a b\"", "-I", "c d"));
  EXPECT_EQ(parsed.sources.at(0).path, "e f.asc");
}

TEST(CompilerArguments, RefusesAResponseFileThatNamesItself) {
  const TemporaryDirectory folder;
  const std::string argument = "@" + (folder.path() / "flags").string();
  write_file(folder.path() / "flags", '"' + argument + '"');
  EXPECT_THROW(parse_compiler_arguments({argument}), Error);
}

TEST(CompilerArguments, RefusesAFlagWithoutItsValue) {
  EXPECT_THROW(parse_compiler_arguments({"a.asc", "-o"}), Error);
}

}  // namespace
}  // namespace opwright::toolchain
