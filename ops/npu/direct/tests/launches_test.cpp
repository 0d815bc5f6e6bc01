#include "ops/npu/builder/launches.h"

#include <gtest/gtest.h>

#include <string>

namespace opconform::ops::builder {
namespace {

// Shortens each rewritten launch to {kernel|configuration}).
std::string Outline(const std::string& source) {
  std::string text = RewriteLaunches(source, true);
  const auto shorten = [&](const std::string& from, const std::string& to, const char* mark) {
    for (size_t first = 0; (first = text.find(from)) != std::string::npos;)
      text.replace(first, text.find(to, first) + to.size() - first, mark);
  };
  shorten("::opconform::ops::direct::Chevrons", "opconform_arguments) { ", "{");
  shorten("(opconform_arguments...)", "Configuration(", "|");
  shorten("))(a)", "))", "}");
  return text;
}

TEST(Launches, TheKernelAndTheConfigurationAreFound) {
  const std::pair<const char*, const char*> forms[] = {
      {"x = 1; f<<<8>>>(a);", "x = 1; {f|8}(a);"},
      {"else ::a::f<B<C>, (1 > 2), 1 << 2><<<n, 0, s>>>(a);", "else {::a::f<B<C>, (1 > 2), 1 << 2>|n, 0, s}(a);"},
      {"if (x) (*f)<<<kN<T>>>>(a);", "if (x) {(*f)|kN<T>}(a);"},
      {"(void) T::template f<1><<<n >> 1, g<A<B<C>>>(1)>>>(a);", "(void) {T::template f<1>|n >> 1, g<A<B<C>>>(1)}(a);"},
      {"p->table[i < 2]<< <1'000, 0>>>(a);", "{p->table[i < 2]|1'000, 0}(a);"},
      {"c ? f<<<1>>>(a) : g<<<c ? 2 : 3>>>(a);", "c ? {f|1}(a) : {g|c ? 2 : 3}(a);"},
      {"f\n# 7 \"it's.h\"\n<<<1,\n2>>>(a);", "{f\n# 7 \"it's.h\"\n|1,\n2}(a);"},
  };
  for (const auto& [source, outline] : forms) EXPECT_EQ(Outline(source), outline);
}

TEST(Launches, OtherTextStaysAsItIs) {
  for (const char* source : {R"source(puts("\" f<<<1>>>(a)");)source",
                             R"source(R"x(" f<<<1>>>(a) )" f<<<1>>>(a))x";)source", "c == '\"' ? \"f<<<1>>>(a)\" : 0;",
                             "operator<<<A<B<C>>>(a, b);", "f<<<1>>>;", "<<<1>>>(a)", "\"unfinished", ") > ] f<<<"})
    EXPECT_EQ(RewriteLaunches(source, true), source);
}

}  // namespace
}  // namespace opconform::ops::builder
