#include "harness/base/prototype.h"

#include "harness/base/error.h"

namespace opconform::harness {

Prototype::Prototype(std::string name, const std::vector<Parameter>& declared, size_t list_length, uint64_t absent)
    : name_(std::move(name)), plan_name_(name_ + "GetWorkspaceSize") {
  size_t inputs = 0;
  size_t outputs = 0;
  size_t attributes = 0;
  for (size_t place = 0; place < declared.size(); ++place) {
    Parameter parameter = declared[place];
    parameter.declared = place;
    parameter.number = parameter.IsRead() ? inputs++ : parameter.IsWritten() ? outputs : attributes++;
    outputs += parameter.IsWritten() ? 1 : 0;
    const DTypeInfo& type = Info(parameter.dtype);
    if (!parameter.IsPointer() && (type.kind > NumberKind::kReal || type.format.width == 16))
      throw InputError(name_ + " cannot take " + parameter.name + " by value as " + Name(parameter.dtype));
    parameters_.push_back(parameter);
    if (!parameter.is_list) continue;
    parameters_.back().kind = Parameter::Kind::kList;
    for (size_t member = 0; member < list_length; ++member) {
      parameters_.push_back(parameter);
      parameters_.back().name += "[" + std::to_string(member) + "]";
      parameters_.back().member = member;
    }
  }
  FindPositions(absent);
}

void Prototype::FindPositions(uint64_t absent) {
  inputs_ = outputs_ = tensors_ = attributes_ = {};
  for (size_t position = 0; position < parameters_.size(); ++position) {
    const Parameter& parameter = parameters_[position];
    if (parameter.kind == Parameter::Kind::kList || (absent >> parameter.declared) % 2 == 1) continue;
    (parameter.IsTensor() ? tensors_ : attributes_).push_back(position);
    if (parameter.IsRead()) inputs_.push_back(position);
    if (parameter.IsWritten()) outputs_.push_back(position);
  }
  if (inputs_.empty() || outputs_.empty()) throw InputError(name_ + " must read a tensor and write one");
}

Prototype Prototype::InPlace(std::string name) const {
  Prototype other = *this;
  other.plan_name_ = name + "GetWorkspaceSize";
  other.name_ = std::move(name);
  other.parameters_[inputs_[0]].kind = Parameter::Kind::kInOut;
  std::erase_if(other.parameters_,
                [](const Parameter& parameter) { return parameter.kind == Parameter::Kind::kOutput; });
  other.FindPositions(0);
  return other;
}

}  // namespace opconform::harness
