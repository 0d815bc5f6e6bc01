// Formulas over tensors with named axes. docs/tensor-operators.md describes the language and the bound.
#pragma once

#include <functional>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "oracle/formula.h"

namespace opconform::oracle {

inline constexpr size_t kMaxAxes = 32;
// The most elements that are loaded at once.
inline constexpr int64_t kLanes = 256;

struct TensorVariables {
  struct Tensor {
    std::string name;
    std::vector<int> axes;   // of each item of its shape; negative if that has length 1
    bool is_choice = false;  // an index or a mask
  };

  std::vector<std::string> axes;  // one may stand for a group
  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
  std::vector<std::string> attributes;
  bool complex_inputs = false;
};

struct TensorFormulaError : FormulaError {
  TensorFormulaError(const std::string& message, size_t number) : FormulaError(message), entry(number) {}

  size_t entry;
};

struct TensorFormula {
  struct Output {
    std::vector<int> roots;  // of the real part, and of the imaginary one if there is any
    ValueKind kind_on_integers = ValueKind::kReal;
    bool is_rearrangement = false;  // each element is one of an input, an attribute or a constant
  };

  // What a library may do with a node, besides rounding it.
  struct Freedom {
    bool is_rescaled = false;  // an exponential that it keeps in range, as by subtracting a maximum
    bool is_scaled = false;    // a sum whose terms it may scale first
    bool is_running = false;   // a mean or a variance that it may update term by term
  };

  std::shared_ptr<const Program> program;
  std::vector<Output> outputs;
  std::vector<Freedom> freedoms;  // by node
  uint32_t reduced_axes = 0;      // a bit for each that a reduction or a scan runs along
  uint32_t reduced_inputs = 0;    // and for each input that occurs in the terms of one
  bool has_product = false;
  bool has_exponential = false;  // in such terms
};

// Each entry has a name and a text, and may use those before it. Every output must have one, but its text
// may be empty, and it then has no roots.
TensorFormula ParseTensorFormula(std::span<const std::pair<std::string, std::string>> entries,
                                 const TensorVariables& variables);

// One of the axes that a name stands for.
struct Dimension {
  int axis;
  size_t index;
  int64_t length;

  bool operator==(const Dimension&) const = default;
};

// Its positions are numbered in row-major order.
using Space = std::vector<Dimension>;

inline int64_t SizeOf(const Space& space) {
  return std::transform_reduce(space.begin(), space.end(), int64_t{1}, std::multiplies(),
                               std::mem_fn(&Dimension::length));
}

struct TensorArguments {
  struct Step {
    int64_t length;
    int64_t stride;
  };

  struct Input {
    using Loader = std::function<void(std::span<const int64_t> offsets, int part, std::span<double> values)>;

    std::vector<std::vector<Step>> items;  // of its shape
    Loader load;
    Loader load_low;                   // what a double lacks of each value; null if nothing
    double flushes_below = 0;          // a library may take a smaller value for 0
    std::optional<Format> rounded_to;  // or round each to this first
  };

  struct Attribute {
    double value;
    double error = 0;
  };

  std::vector<std::vector<int64_t>> axes;  // the lengths that each name stands for
  std::vector<Input> inputs;
  std::vector<Attribute> attributes;
  std::vector<std::optional<Format>> outputs;  // of the floating ones
  // The least precise format that a library may compute in: FLOAT or DOUBLE, or none for integers.
  std::optional<Format> working;
  std::optional<Format> steps;  // to which it may also round the result of each operation
  bool rounds_to_nearest = true;
};

// A library that computes in the working format, and sums in any order, is within `error` of the true value.
struct Enclosure {
  std::array<double, 2> value;  // by part
  std::array<double, 2> low;    // what a double lacks of it
  double error;                 // infinite if nothing can be said
  double largest_term = 0;      // of the final sum, among those that are computed
};

// Its time is linear in the formula's arithmetic. It keeps only the reductions that are used more than once, and scans.
class TensorEvaluation {
 public:
  // `space` lists the output's axes in their order. The formula and the arguments must outlive the evaluation.
  static std::unique_ptr<TensorEvaluation> Of(const TensorFormula& formula, size_t output, Space space,
                                              const TensorArguments& arguments);
  virtual ~TensorEvaluation() = default;

  // Where several positions hold the greatest or least value, the error reaches the one that is `chosen`, if any is.
  virtual void Enclose(int64_t first, std::span<const double> chosen, std::span<Enclosure> results) = 0;
  // The terms of the reductions that each further element needs.
  virtual double TermsPerElement() const = 0;
};

}  // namespace opconform::oracle
