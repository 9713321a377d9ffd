#include "toolchain/rewriter.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "base/error.h"
#include "support/random.h"

namespace opwright::toolchain {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

std::string without_spaces(std::string text) {
  std::erase(text, ' ');
  return text;
}

std::string rewritten(const std::string& text) { return without_spaces(rewrite(text).text); }

TEST(Rewriter, ALaunchBecomesACall) {
  EXPECT_EQ(rewritten("k<<<8, nullptr, s>>>(x, y);"), "k(8,nullptr,s,x,y);");
  EXPECT_EQ(rewritten("k<<<8, nullptr, s>>>();"), "k(8,nullptr,s);");
  EXPECT_EQ(rewritten("k << <8, 0, s >> > (x);"), "k(8,0,s,x);");
  EXPECT_EQ(rewritten("k<<<n>>>(x);"), "k(n,nullptr,nullptr,x);");
  EXPECT_EQ(rewritten("a::k<P<int, Q<2>>><<<f(a >> 1, b), 0, v[n >> 2]>>>(x);"),
            "a::k<P<int,Q<2>>>(f(a>>1,b),0,v[n>>2],x);");
  EXPECT_EQ(rewritten("k<<<n, 0, streams<0>>>>(x);"), "k(n,0,streams<0>,x);");
  EXPECT_EQ(rewritten("k<<<a < b ? 1 : 2, 0, p->s>>>(x);"), "k(a<b?1:2,0,p->s,x);");
}

TEST(Rewriter, LeavesLookalikesAlone) {
  for (const std::string text :
       {R"(puts("k<<<1>>>(\") __global__");)", R"text(auto s = R"x(a)" k<<<1>>>() )x";)text",
        "int n = 1'000; char c = '\"';", "friend S& operator<< <T>(S&, V<V<V<T>>>);",
        "// k<<<1>>>()\n/* __global__ */", "#pragma note <<<\n", "int v = table[aicore] + 1;"}) {
    EXPECT_EQ(rewrite(text).text, text);
  }
}

TEST(Rewriter, ADeclarationGainsTheLaunchParameters) {
  EXPECT_EQ(rewritten("extern \"C\" __global__ [aicore] void k(void);"),
            "extern\"C\"voidk(uint32_topwright_blocks,void*,void*opwright_stream);");
  EXPECT_EQ(rewritten("template __global__ __attribute__((used)) void k<A<f(1)>>(int* p);"),
            "template__attribute__((used))voidk<A<f(1)>>(uint32_topwright_blocks,void*,void*"
            "opwright_stream,int*p);");
}

TEST(Rewriter, KeepsEveryTokenOnItsLine) {
  const std::vector<std::string> tokens = {"__global__", "[",     "aicore", "]", "void",   "k", "(",
                                           "int",        "first", ")",      "{", "second", ";", "}",
                                           "k",          "<<<",   "third",  ",", "0",      ",", "s",
                                           ">>>",        "(",     "fourth", ")", ";"};
  const auto line_of = [](const std::string& text, const std::string& word) {
    return std::count(text.begin(), text.begin() + static_cast<ptrdiff_t>(text.find(word)), '\n');
  };
  testing::Random random;
  for (int trial = 0; trial < 200; ++trial) {
    std::string text;
    for (const std::string& token : tokens) text += token + random.pick({" ", "\n", "\r\n\n"});
    const std::string result = rewrite(text, {.adds_entry_points = true}).text;
    for (const char* word : {"first", "second", "third", "fourth"})
      ASSERT_EQ(line_of(result, word), line_of(text, word));
  }
}

TEST(Rewriter, SurvivesAnyHeapOfTokens) {
  testing::Random random;
  int refused = 0;
  for (int trial = 0; trial < 20000; ++trial) {
    std::string text;
    for (uint32_t count = random.below(16); count > 0; --count) {
      text += random.pick({"__global__ ", "[aicore] ", "k",
                           " T ",         "(",         ")",
                           "{",           "}",         "<",
                           ">",           "<<<",       ">>>",
                           ";",           ",",         "static ",
                           "\"",          "R\"",       "\n# 1 \"",
                           "typedef ",    "using T=",  "__global__ void k(T t){",
                           ":",           "[",         "enum "});
    }
    try {
      const std::string result =
          rewrite(text, {.adds_entry_points = true, .workspace_from_end = 1}).text;
      ASSERT_EQ(std::count(result.begin(), result.end(), '\n'),
                std::count(text.begin(), text.end(), '\n'))
          << text;
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 0);
}

TEST(Rewriter, NamesThePlaceOfAMalformedLaunch) {
  EXPECT_THAT([] { rewrite("# 41 \"my \\\"dir\\\"/a.asc\"\n\nk<<<8>>(x);"); },
              ThrowsMessage<Error>(HasSubstr("my \"dir\"/a.asc:42: a launch must")));
}

TEST(LineMarkers, LoseTheirOctalEscapesAndNothingElse) {
  EXPECT_EQ(with_plain_file_names("# 1 \"\\347\\256\\227\\\\347\"\nf(\"\\347\");"),
            "# 1 \"\347\256\227\\\\347\"\nf(\"\\347\");");
}

TEST(Rewriter, RefusesMutableStaticsInDeviceCodeOnly) {
  for (const char* text : {"[aicore] int f() { static int calls = 0; }",
                           "__global__ void k() { static A<1, 2> calls; }",
                           "struct S { [aicore] S() : a{1} { static int calls[4]; } };"}) {
    EXPECT_THAT([&] { rewrite(text); }, ThrowsMessage<Error>(HasSubstr("static variable 'calls'")));
  }
  EXPECT_NO_THROW(
      rewrite("[aicore] int f() { static constexpr int a = 1; const static int b[] = {2}; }"
              "int host() { static int calls; }"
              "struct S { static [aicore] int g(); static int count; };"));
}

TEST(Rewriter, RefusesWritesToGlobalsUnlessTheNameMayMeanAnother) {
  for (const char* text :
       {"int calls; [aicore] void f() { calls = 1; }",
        "namespace n { static int calls[4]; } [aicore] void f() { n::calls[1] += 2; }",
        "struct S { static inline int calls = 0; [aicore] void f() { ++calls; } };"}) {
    EXPECT_THAT([&] { rewrite(text); }, ThrowsMessage<Error>(HasSubstr("static variable 'calls'")));
  }
  EXPECT_NO_THROW(rewrite(
      "int a, b; int c; int d; int e; int g; struct S { int c; [aicore] void f(int* d) {"
      "float x, a = 0; c = 1; d[0] = 2; s.e = 3; if (g == 1) x = g; } }; void host() { g = 1; }"));
}

TEST(Rewriter, TellsAWriteToAGlobalFromSignsThatOnlyMeet) {
  const auto with = [](const std::string& statement) {
    rewrite("int g; [aicore] void f(int i) { " + statement + "; }");
  };
  for (const char* read : {"i = i++ + g", "i = i---g", "i = g - -1", "i = 1 - -g", "i = g << 1",
                           "i = g <= 1", "i = g >= 1", "i = g==-1"})
    EXPECT_NO_THROW(with(read)) << read;
  for (const char* write : {"g <<= 1", "g>>=1", "g=-1", "g--", "i = i + ++g", "i = -++g", "g|=1"})
    EXPECT_THROW(with(write), Error) << write;
}

TEST(Rewriter, DeviceCodeGetsItsOwnPrintfAndAsksItsCoreTypeAtRunTime) {
  EXPECT_EQ(rewritten("[aicore] void f() { case 1: printf(a); std::printf(b); if constexpr "
                      "(g_coreType == AIV) {} }"),
            "voidf(){case1:::AscendC::printf(a);std::printf(b);if(g_coreType==AIV){}}");
}

TEST(EntryPoint, ResolvesAnAliasInItsOwnScope) {
  const Rewritten result = rewrite(
      "using D = float; struct A { using D = int; }; struct B { typedef short D; };"
      "__global__ void k(D x, A::D y) {}",
      {.adds_entry_points = true});
  EXPECT_THAT(result.entry_points.at(0).header(), HasSubstr("float argument0, int argument1"));
}

TEST(Rewriter, CollectsDeviceFunctionsAndTheirClasses) {
  EXPECT_THAT(rewrite("template <class T> class A : public B<T> { [aicore] inline void run() {} };"
                      "struct Host { void f(); }; namespace n { [aicore] T<int> helper(int); }"
                      "__global__ [aicore] void k() {}")
                  .device_names,
              ElementsAre("::A", "::n::helper"));
}

TEST(Rewriter, FindsTheNameOfAClassAmongItsAttributes) {
  EXPECT_THAT(rewrite("struct alignas(32) A { [aicore] void f() {} };"
                      "class __attribute__((packed)) [[nodiscard]] B { [aicore] void f() {} };"
                      "struct C final : Base<sizeof(int)> { [aicore] void f() {} };"
                      "namespace n __attribute__((visibility(\"hidden\"))) { [aicore] int g(); }")
                  .device_names,
              ElementsAre("::A", "::B", "::C", "::n::g"));
}

TEST(EntryPoint, PassesPointersNumbersAndStructuresAsHostCodeExpects) {
  const Rewritten result = rewrite(
      "typedef unsigned int word; using count = word; using address = unsigned char*; enum class "
      "Mode : short { kA };"
      "typedef struct { int a; } Old; struct Tiling { int b; }; typedef enum { kB } Kind;"
      "__global__ void k(const float* x, address y, const count n, long long, Mode m, Old o, "
      "n::Tiling t, Kind d) {}"
      "template <class T> __global__ void generic(T) {}",
      {.adds_entry_points = true});
  ASSERT_EQ(result.entry_points.size(), 1);
  EXPECT_THAT(result.entry_points[0].header(),
              HasSubstr("aclrtlaunch_k(uint32_t blocks, void* stream, void* argument0, void* "
                        "argument1, unsigned int argument2, "
                        "long long argument3, short argument4, const void* argument5, const void* "
                        "argument6, int argument7);"));
}

}  // namespace
}  // namespace opwright::toolchain
