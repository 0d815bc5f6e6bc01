// What an output should hold. Formulas, rearrangements and code all give this, and one checker judges by it.
#pragma once

#include <memory>

#include "harness/check/measured.h"
#include "harness/check/result_checker.h"

namespace opconform::harness {

class ElementJudge;

struct ElementText {
  std::string expected;           // "0.25 for the inputs 1.5 (0x3fc00000) and 7"
  std::vector<Literal> literals;  // see Violation::inputs
  std::optional<Claim> claim;     // if the limit does not give it
};

// Of one output of one call.
class Reference {
 public:
  struct Terms {
    DType judged_as;  // the result may have had this dtype before the output's
    OpenClLimits opencl{};
    std::optional<oracle::Format> rounded_to;  // or this format
    const Rule* copy_rule = nullptr;           // if set, the elements are copies, and have no accuracy
    const Rule* dispute = nullptr;             // if set, a wrong value is only a deviation, under this rule
  };

  Reference(const CallResult& result, size_t output, const Terms& terms, const Criteria& criteria);
  Reference(const Reference&) = delete;
  virtual ~Reference() = default;

  // Gives the judge each element of the output from number `first` on. The windows come in order.
  virtual void Measure(int64_t first, std::span<const std::byte> actual, ElementJudge& judge) = 0;
  // After the last window.
  virtual void Finish() {}
  // May measure the worst element more closely, and add to the figures that a report shows.
  virtual void Refine(KeptElement& /*worst*/, reports::Accuracy& /*accuracy*/, bool /*is_worst_so_far*/) {}
  virtual ElementText Describe(const KeptElement& element) const = 0;
  // For the worst error in a report: "1.5 (0x3fc00000) and 7", or just the first input's shape.
  virtual std::string DescribeBriefly(const KeptElement& element) const;
  // The correctly rounded output, in place of measuring one.
  virtual Bytes Rounded() = 0;

  const CallResult& result() const { return result_; }
  size_t output() const { return output_; }
  const Tensor& tensor() const { return *result_.call.Output(output_); }
  const DTypeInfo& type() const { return type_; }
  const Terms& terms() const { return terms_; }
  const Units& units() const { return units_; }
  // Of each standard.
  const std::vector<Limit>& limits() const { return limits_; }
  std::string DescribeTruth(const Reading& reading) const;

 private:
  const CallResult& result_;
  size_t output_;
  const DTypeInfo& type_;
  Terms terms_;
  Units units_;
  std::vector<Limit> limits_;
};

class ReferenceSource {
 public:
  virtual ~ReferenceSource() = default;

  // Null if there is none, and the judgement has been told why. The result must outlive the reference.
  virtual std::unique_ptr<Reference> ReferenceFor(const CallResult& result, size_t output,
                                                  Judgement& judgement) const = 0;
  // See ResultChecker.
  virtual bool ReadsAnyBoolByte() const { return false; }
};

}  // namespace opconform::harness
