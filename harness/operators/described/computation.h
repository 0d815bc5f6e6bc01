// What follows from a call's dtypes: the dtype that it computes in, its rules, and how it may take its attributes.
#pragma once

#include <optional>

#include "harness/operators/described/description.h"

namespace opconform::harness {

// Its number among the inputs; 0 if all are indices or masks.
size_t FirstDataInput(const Signature& signature);

// Nothing if an input is null, or the inputs have no dtype in common. Indices and masks do not count.
std::optional<DType> PromotedInputs(const Call& call);

// Whether none of the vendor's texts allows it. They disagree on real to integer, and on complex to real.
bool IsImpossibleCast(const DTypeInfo& from, const DTypeInfo& to);

// Whether the attribute is an aclScalar.
bool IsScalarHandle(const Call& call, size_t attribute);

// That of the dtype attribute, if there is one. Otherwise it is
// the inputs' dtype, raised to the kind of each promoting scalar; or FLOAT for integers, unless the result is one too.
std::optional<DType> ComputedDType(const OperatorDescription& description, const Call& call);

CallRules RulesFor(const OperatorDescription& description, const Call& call, Product product);

// The dtype of the result, before any cast to the output's.
DType ResultDType(const OperatorDescription& description, DType computed);

// That, if the output lists it.
DType UsualOutputDType(const OperatorDescription& description, const Call& call, size_t number);

// The dtype in which an aclScalar is surely taken: the tensors' own where they stay integers, and otherwise FLOAT.
DType UsualScalarDType(const OperatorDescription& description, const Call& call);

// The call with those attributes, each aclScalar in its usual dtype. The outputs stay as they are.
Call WithSetting(const OperatorDescription& description, Call call, const Attributes& setting);

Numbers AttributeValues(const OperatorDescription& description, const Attributes& attributes);

// Whether the computed dtype cannot hold some attribute, and the page does not say what then becomes of it.
bool HasOpenLargeScalar(const OperatorDescription& description, const CallRules& chosen, const Call& call,
                        DType computed);

// The attributes' values first, then each other way to convert some of them to FLOAT or to the computed dtype. Only a
// comparison, or a page that says so, may turn a finite value into an infinite one. Only such a page may change an
// integer.
std::vector<Numbers> AttributeReadings(const OperatorDescription& description, const CallRules& chosen,
                                       const Call& call, DType computed);

}  // namespace opconform::harness
