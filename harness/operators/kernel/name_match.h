// Finding the description of a source folder's operator by its name, and translating calls between the two.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "harness/base/call.h"
#include "harness/base/catalogue.h"
#include "harness/operators/kernel/defined.h"

namespace opconform::harness {

class NameMatch {
 public:
  // Nothing unless the tensors agree, and each attribute of either has a counterpart or a default.
  static std::optional<NameMatch> Of(const KernelDefinition& definition, const Operator& described);

  const Operator& described() const { return *described_; }

  // Nothing if an attribute that the description lacks does not have its default.
  std::optional<Call> ToDescribed(const Call& own) const;
  // `usual` supplies the attributes that the description lacks. Nothing if the folder cannot make the call.
  std::optional<Call> ToOwn(const Call& described, Call usual) const;

 private:
  explicit NameMatch(const Operator& described) : described_(&described) {}

  const Operator* described_;
  std::vector<std::optional<size_t>> own_numbers_;  // for each attribute of the description
  std::vector<std::pair<size_t, Argument>> fixed_;  // the other attributes of the folder, with their defaults
};

// In lower case.
std::string LettersAndDigits(std::string_view name);

// The operators that have the name, less affixes such as Custom and V2. The nearest comes first.
std::vector<const Operator*> Namesakes(std::string_view name, const Catalogue& catalogue);

}  // namespace opconform::harness
