#pragma once

// What the tests of the harness's layers have in common.

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <iostream>

#include "harness/base/describe.h"
#include "harness/base/error.h"
#include "harness/formats/case_file.h"
#include "harness/formats/document.h"
#include "harness/formats/operator_file.h"
#include "harness/generate/decoder.h"
#include "harness/generate/random.h"
#include "harness/operators/built_in.h"

namespace opconform::harness {

inline constexpr Product kProduct = Product::kAtlasA2;

inline const Catalogue& BuiltIn() {
  static const Catalogue catalogue = BuiltInOperators();
  return catalogue;
}

// With the catalogue's descriptions.
inline const Catalogue& Known() {
  static const Catalogue catalogue = KnownOperators();
  return catalogue;
}

inline const Operator& Op(std::string_view name) { return BuiltIn().Named(name); }
inline Selection Everything() { return Selection::Everything(BuiltIn().operators()); }

inline std::vector<Case> CasesIn(const std::string& text, const Catalogue& catalogue = BuiltIn()) {
  return ReadCases(JsonDocument(text, "cases.json").root(), catalogue);
}

// A case file around the members of one case.
inline std::string FileOfCase(const std::string& members) {
  return R"({"format": "opconform-cases", "version": 1, "cases": [{"name": "", )" + members + "}]}";
}

// Small cases of every operator, valid or not, from both fuzzers' grammars.
inline rc::Gen<Case> AnyCase() {
  static const Decoder decoder(BuiltIn(), Everything(), kProduct);
  return rc::gen::oneOf(AnyCase(decoder, Fuzzer::kCalls, 512), AnyCase(decoder, Fuzzer::kSequences, 512),
                        AnyCase(decoder, Fuzzer::kCalls, 512, true));
}

// How RapidCheck and GoogleTest show a counterexample.
inline std::ostream& operator<<(std::ostream& out, const Case& test_case) { return out << Describe(test_case); }
inline std::ostream& operator<<(std::ostream& out, const Call& call) { return out << Describe(call); }
inline std::ostream& operator<<(std::ostream& out, const Action& action) { return out << Describe(action); }

}  // namespace opconform::harness
