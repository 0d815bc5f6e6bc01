#pragma once

// A few operators of any shape, one for each kind of pattern.

#include <fmt/core.h>

#include "harness/base/text.h"
#include "harness/formats/operator_file.h"
#include "harness/tests/fixtures.h"

namespace opconform::harness {

// A file of one operator, f, with these members. Each tensor takes FLOAT unless they give the dtypes.
inline std::string ShapedFile(const std::string& members, const std::string& name = "f") {
  const std::string dtypes = R"("dtypes": {"inputs": ["FLOAT", "FLOAT16", "BF16", "DOUBLE", "INT8", "INT64"],
                                           "out": ["FLOAT", "FLOAT16", "BF16", "DOUBLE", "INT8", "INT64"]},)";
  return fmt::format(R"({{"format": "opconform-operators", "version": 1, "operators": [
                         {{"name": "{0}", "api": "aclnn{0}", {1} "ulp": 1, {2}}}]}})",
                     name, members.find("\"dtypes\"") == std::string::npos ? dtypes : "", members);
}

inline const Catalogue& Shaped() {
  static const Catalogue catalogue = [] {
    const std::pair<const char*, const char*> kEntries[] = {
        {"sum", R"-("prototype": ["tensor x [..., r...@dims]", "array dims", "bool keep", "out [..., 1@dims if keep]"],
                   "attributes": {"dims": {"if_empty": "all"}}, "ranks": [0, 8], "formula": "sum(r, x)")-"},
        {"mean", R"-("prototype": ["tensor x [..., n]", "out [...]"], "formula": "mean(n, x)")-"},
        {"prod", R"-("prototype": ["tensor x [..., n]", "out [...]"], "formula": "prod(n, x)")-"},
        {"max", R"-("prototype": ["tensor x [..., n]", "out [...]"], "formula": "max(n, x)")-"},
        {"var", R"-("prototype": ["tensor x [..., n]", "out [...]"], "formula": "mean(n, (x - mean(n, x))^2)")-"},
        {"argmax", R"-("prototype": ["tensor x [..., n@dim]", "int64_t dim", "out [...]"], "formula": "argmax(n, x)",
                      "dtypes": {"x": ["FLOAT"], "out": ["INT64"]})-"},
        {"cumsum",
         R"-("prototype": ["tensor x [..., n@dim]", "int64_t dim", "out [..., n@dim]"], "formula": "cumsum(n, x)")-"},
        {"softmax", R"-("prototype": ["tensor x [..., n]", "out [..., n]"], "formula": "exp(x) / sum(n, exp(x))")-"},
        {"log_softmax",
         R"-("prototype": ["tensor x [..., n]", "out [..., n]"], "formula": "log(exp(x) / sum(n, exp(x)))")-"},
        {"norm", R"-("prototype": ["tensor x [..., n...]", "array shape [n...]", "optional tensor w [n...]",
                                  "out [..., n...]", "optional out r [..., ones(n)]"],
                    "tensors": {"w": {"if_null": 1}}, "axes": {"n": [1, 8192]},
                    "dtypes": {"inputs": ["FLOAT", "FLOAT16"], "out": ["FLOAT", "FLOAT16"], "r": ["FLOAT"]},
                    "formula": {"out": "x * r * w", "r": "rsqrt(mean)", "mean": "mean(n, x^2)"})-"},
        {"matmul",
         R"-("prototype": ["tensor a [..., m, k]", "tensor b [..., k, n]", "out [..., m, n]"], "broadcasts": true,
                      "variants": [{"shapes": {"b": "[k]", "out": "[..., m]"}}], "formula": "sum(k, a * b)")-"},
        {"gather",
         R"-("prototype": ["tensor x [a..., n@dim]", "int64_t dim", "tensor i [b... <= a, m@dim]", "out [b..., m@dim]"],
                      "tensors": {"i": {"index_of": "n", "negative": true}}, "formula": "x[b, i]",
                      "dtypes": {"x": ["FLOAT"], "i": ["INT32", "INT64"], "out": ["FLOAT"]})-"},
        {"cat",
         R"-("prototype": ["list xs along n [..., n@dim]", "int64_t dim", "out [..., n@dim]"], "formula": "xs")-"},
        {"stack", R"-("prototype": ["list xs along k [...]", "int64_t dim", "out [..., k@dim]"], "formula": "xs")-"},
        {"unbind", R"-("prototype": ["tensor x [k, n]", "out list out along k [n]"], "formula": "x")-"},
        {"permute", R"-("prototype": ["tensor x [p...@dims]", "array dims", "out [p...]"], "formula": "x")-"},
        {"flip",
         R"-("prototype": ["tensor x [..., r...@dims]", "array dims", "out [..., r...@dims]"], "formula": "x[..., reversed(r)]")-"},
        {"glu",
         R"-("prototype": ["tensor x [..., 2*h]", "out [..., h]"], "formula": "x[..., h] * x[..., at(h) + h]")-"},
        {"pad",
         R"-("prototype": ["tensor x [..., w]", "array pad [left, right]", "scalar value", "out [..., j = w + left + right]"],
                   "formula": "at(j) >= left && at(j) < left + w ? x[..., at(j) - left] : value")-"}};
    Catalogue shaped = BuiltIn();
    for (const auto& [name, members] : kEntries)
      ReadOperatorFile(JsonDocument(ShapedFile(members, name), name).root(), shaped);
    return shaped;
  }();
  return catalogue;
}

// A call from the members of a step in a case file. Outputs that are left out are worked out.
inline Call ShapedCall(const std::string& op, const std::string& members) {
  return ReadCall(JsonDocument(fmt::format(R"({{"operator": "{}", {}}})", op, members), "step").root(), Shaped());
}

inline std::string TensorText(const Shape& shape, const std::string& values = "1", const char* dtype = "FLOAT") {
  return fmt::format(R"({{"dtype": "{}", "shape": {}, "data": {{"values": [{}]}}}})", dtype, Describe(shape), values);
}

}  // namespace opconform::harness
