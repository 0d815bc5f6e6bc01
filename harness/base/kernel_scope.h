// The calls that an operator's source folder is responsible for. Refusing any other is the framework's job.
#pragma once

#include <vector>

#include "harness/base/call.h"

namespace opconform::harness {

// A dtype for each tensor of a prototype.
using DTypeTuple = std::vector<DType>;

DTypeTuple TupleOf(const Call& call);

struct KernelScope {
  std::vector<DTypeTuple> tuples;  // for the tensors that are not absent
  bool broadcasts = false;         // its inputs may be broadcast
  bool matched_by_name = false;    // only its name says what it computes, so it owes no call
  // Where the folder takes less than the prototype does, by the positions of the parameters:
  Prototype::Positions absent;    // it lacks these, so each is null or has its default
  Prototype::Positions required;  // it needs these optional tensors
  Prototype::Positions single;    // it takes one number for each of these arrays

  // Gives the absent parameters their values.
  void FixArguments(Call& call) const;
  // The call in each tuple that has its leading dtype. Its own tuple comes first.
  std::vector<Call> InEachTuple(const Call& call) const;
  bool Covers(const Call& call) const;
};

}  // namespace opconform::harness
