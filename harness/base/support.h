#pragma once

// The subset that a library declares. What is declared must work; the rest must be refused cleanly, or be right.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/base/call.h"
#include "harness/base/product.h"
#include "harness/base/rule.h"

namespace opconform::harness {

struct OperatorSupport {
  // Absent means those that the page lists. `inputs` is for every input but an index or a mask, and `outputs` for the
  // first output and the dtype attributes.
  std::optional<std::vector<DType>> inputs;
  std::optional<std::vector<DType>> outputs;
  bool casts = true;  // an output may have another dtype than the usual one for its input
  bool in_place = true;
  bool broadcasts = true;  // the inputs may differ in shape

  // These hold for each tensor of a call.
  std::optional<int64_t> max_rank;
  std::optional<int64_t> max_elements;
  int64_t multiple_of = 1;  // of its number of elements

  bool mixed_inputs = true;                          // the inputs may differ in dtype
  std::map<std::string, std::vector<DType>> dtypes;  // by parameter, in place of `inputs` or `outputs`

  bool DeclaresSize(int64_t elements) const {
    return elements <= max_elements.value_or(elements) && elements % multiple_of == 0;
  }

  bool operator==(const OperatorSupport&) const = default;
};

// By operator. Empty if nothing is declared, and the pages apply in full.
using Support = std::map<std::string, OperatorSupport>;

bool DeclaresForm(const Support& support, const Operator& op, bool in_place);

// The dtype of the tensor, or the value of the dtype attribute, at that position. Nothing for any other argument.
std::optional<DType> DTypeAt(const Call& call, size_t position);
// An input keeps its values, as far as the new dtype holds them.
void SetDTypeAt(Call& call, size_t position, DType dtype);
// `found` is the call's review without a declaration.
bool DeclaresDTypes(const OperatorSupport& declared, const Call& call, Product product, const RuleList& found);
// The call with declared dtypes in place of the others, but for its first input's.
Call InDeclaredDTypes(Call call, const OperatorSupport& declared);

// The rules that bear on the status of phase 1, for a library that declares this.
RuleList Review(const Call& call, Product product, const Support& support);

// "inputs FLOAT, FLOAT16; no in-place form"
std::string Describe(const OperatorSupport& support);

}  // namespace opconform::harness
