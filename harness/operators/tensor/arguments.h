// A call's tensors as a formula sees them: each dense, and a list as one.
#pragma once

#include "harness/operators/tensor/binding.h"
#include "oracle/tracer.h"

namespace opconform::harness {

// Where the elements of a declared tensor lie among the call's.
class Members {
 public:
  Members(const Binding& binding, const Call& call, size_t declared);

  // With the axis that counts the members first, if there is one.
  const oracle::Space& space() const { return space_; }
  // The numbers of the call's inputs; none if it is absent, or only an output.
  const std::vector<size_t>& inputs() const { return inputs_; }

  // The member, and the offset into it.
  std::pair<size_t, int64_t> Locate(int64_t offset) const {
    if (starts_.empty()) return {0, offset};
    const int64_t within = offset % starts_.back();
    const size_t member = std::ranges::upper_bound(starts_, within) - starts_.begin() - 1;
    return {member, offset / starts_.back() * (starts_[member + 1] - starts_[member]) + within - starts_[member]};
  }

  // How many elements from that one on lie together in its member.
  int64_t Together(int64_t offset) const {
    if (starts_.empty()) return INT64_MAX;
    return *std::ranges::upper_bound(starts_, offset % starts_.back()) - offset % starts_.back();
  }

  // Calls `visit` for each run of those elements of the member that lie together in the whole, with its offset there,
  // how many came before it, and its length.
  void ForEachRun(size_t member, int64_t first, int64_t count, auto visit) const {
    if (starts_.empty()) return visit(first, int64_t{0}, count);
    const int64_t length = starts_[member + 1] - starts_[member];
    for (int64_t done = 0, run = 0; done < count; done += run) {
      const int64_t within = (first + done) % length;
      run = std::min(length - within, count - done);
      visit((first + done) / length * starts_.back() + starts_[member] + within, done, run);
    }
  }

 private:
  oracle::Space space_;
  std::vector<size_t> inputs_;
  std::vector<int64_t>
      starts_;  // of each member's run in one step of the outer axes, and its end; empty without a list
};

// What the formula of one output needs of a call. The result must outlive it.
class CallEvaluation {
 public:
  CallEvaluation(const TensorDescription& description, const CallResult& result, size_t output, Product product);
  CallEvaluation(const CallEvaluation&) = delete;

  const oracle::TensorFormula::Output& formula() const { return formula_->outputs[number_]; }
  // By the inputs of the formula.
  const std::vector<Members>& inputs() const { return inputs_; }
  std::unique_ptr<oracle::TensorEvaluation> Evaluator() const {
    return oracle::TensorEvaluation::Of(*formula_, number_, OutputSpace(), arguments_);
  }
  std::unique_ptr<oracle::Tracer> Tracer() const {
    return oracle::Tracer::Of(*formula_, number_, OutputSpace(), arguments_);
  }
  // The call's input that the element of the formula's lies in, and the offset into it.
  std::pair<size_t, int64_t> Locate(int input, int64_t offset) const {
    const auto [member, within] = inputs_[input].Locate(offset);
    return {inputs_[input].inputs()[member], within};
  }
  void ForEachRun(int64_t first, int64_t count, auto visit) const { output_.ForEachRun(member_, first, count, visit); }

 private:
  oracle::Space OutputSpace() const;
  void AddInput(size_t declared, const CallRules& chosen);
  void Load(size_t declared, size_t number, std::span<const int64_t> offsets, int part, bool low,
            std::span<double> values);

  const CallResult& result_;
  Binding binding_;
  DType computed_;
  Members output_;
  size_t member_;
  const oracle::TensorFormula* formula_;
  size_t number_;
  std::vector<Members> inputs_;
  std::vector<std::span<const std::byte>> elements_;  // of the call's inputs, once they are needed
  oracle::TensorArguments arguments_;
};

}  // namespace opconform::harness
