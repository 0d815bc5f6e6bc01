// The parameters of an entry point, as data.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/base/dtype.h"

namespace opconform::harness {

struct Parameter {
  enum class Kind {
    kInput,     // const aclTensor*
    kOutput,    // aclTensor*
    kInOut,     // aclTensor*, read and then overwritten
    kScalar,    // const aclScalar*
    kIntArray,  // const aclIntArray*
    kValue,     // a plain C number
    kList,      // const aclTensorList*; its members follow it, and are passed only through it
  };

  enum class Role {
    kData,
    kIndex,  // a tensor of positions along an axis
    kMask,   // a tensor that chooses among values
    kDType,  // an aclDataType, to which the inputs are cast
    kShape,  // an attribute that picks axes or holds lengths
  };
  std::string name;
  Kind kind = Kind::kInput;
  DType dtype = DType::kFloat;          // of a value: FLOAT, DOUBLE, BOOL or an integer
  bool is_optional = false;             // a null pointer is valid
  std::optional<double> default_value;  // which a kernel without this attribute is taken to use
  Role role = Role::kData;
  bool is_list = false;     // in a signature, where it stands for the kList and its members
  bool is_bounded = false;  // only some values are valid in the tensor

  // A prototype sets these. `declared` is its place in the signature, and `number` among the inputs there, or else
  // among the outputs or the attributes.
  size_t declared = 0;
  size_t number = 0;
  std::optional<size_t> member;

  bool IsRead() const { return kind == Kind::kInput || kind == Kind::kInOut; }
  bool IsWritten() const { return kind == Kind::kOutput || kind == Kind::kInOut; }
  bool IsTensor() const { return IsRead() || IsWritten(); }
  bool IsPointer() const { return kind != Kind::kValue; }
};

inline constexpr size_t kUsualListLength = 2;
inline constexpr size_t kLongestTensorList = 1024;

// Phase 1 takes the parameters, then pointers to the workspace's size and to the executor. Phase 2 is alike for all.
class Prototype {
 public:
  using Positions = std::vector<size_t>;

  // `absent` has a bit for each declared tensor that is optional and null. Throws InputError unless a tensor is read,
  // a tensor is written, and C has a type for each value.
  Prototype(std::string name, const std::vector<Parameter>& declared, size_t list_length = kUsualListLength,
            uint64_t absent = 0);

  // The form that overwrites the first input, and has no separate output.
  Prototype InPlace(std::string name) const;

  const std::string& name() const { return name_; }
  const std::string& plan_name() const { return plan_name_; }
  const std::vector<Parameter>& parameters() const { return parameters_; }

  // Where parameters stand. A tensor that is overwritten in place is among both the inputs and the outputs. An
  // absent one, and a kList, are in none of these.
  const Positions& inputs() const { return inputs_; }
  const Positions& outputs() const { return outputs_; }
  const Positions& tensors() const { return tensors_; }
  const Positions& attributes() const { return attributes_; }

 private:
  void FindPositions(uint64_t absent);

  std::string name_;
  std::string plan_name_;
  std::vector<Parameter> parameters_;
  Positions inputs_;
  Positions outputs_;
  Positions tensors_;
  Positions attributes_;
};

}  // namespace opconform::harness
