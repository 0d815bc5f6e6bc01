#include "harness/base/operator.h"

#include <algorithm>

namespace opconform::harness {

bool Contract::Broadcasts(const Call& call) const {
  if (!call.op->signature().broadcasts || call.Output() == nullptr) return false;
  return std::ranges::any_of(InputsOf(call), [&](const Tensor* input) { return input->shape != call.Output()->shape; });
}

Operator::Operator(Signature signature, std::shared_ptr<const Contract> contract,
                   std::shared_ptr<const CaseSource> cases, std::shared_ptr<const ResultChecker> checker)
    : signature_(std::move(signature)),
      prototypes_{{signature_.api, signature_.parameters}},
      varies_(std::ranges::any_of(signature_.parameters,
                                  [](const Parameter& parameter) {
                                    return parameter.is_list || (parameter.IsTensor() && parameter.is_optional);
                                  })),
      contract_(std::move(contract)),
      cases_(std::move(cases)),
      checker_(std::move(checker)) {
  if (!signature_.in_place_api.empty()) prototypes_.push_back(prototypes_[0].InPlace(signature_.in_place_api));
}

const Prototype& Operator::OtherPrototype(const std::vector<Argument>& arguments) const {
  const std::vector<Parameter>& declared = signature_.parameters;
  const size_t lists = std::ranges::count_if(declared, &Parameter::is_list);
  if (arguments.size() < declared.size() + lists) return prototype();
  const size_t length = lists == 0 ? 0 : (arguments.size() - declared.size()) / lists;
  uint64_t absent = 0;
  for (size_t place = 0, position = 0; place < declared.size();
       position += 1 + (declared[place++].is_list ? length : 0)) {
    if (declared[place].IsTensor() && declared[place].is_optional && arguments[position].index() == 0)
      absent |= uint64_t{1} << place;
  }
  if (absent == 0 && (lists == 0 || length == kUsualListLength)) return prototype();
  const std::scoped_lock lock(mutex_);
  return other_prototypes_.try_emplace({length, absent}, signature_.api, declared, length, absent).first->second;
}

}  // namespace opconform::harness
