// The axes of an operator's tensors, by name. docs/tensor-operators.md describes how they are written.
#pragma once

#include <algorithm>
#include <span>

#include "harness/base/prototype.h"
#include "oracle/tensor_formula.h"

namespace opconform::harness {

inline constexpr int kUnset = -1;

// What a name stands for: one axis, a group of them, or an amount that only attributes hold.
struct Axis {
  std::string name;  // its text, if it has none
  bool is_group = false;
  bool is_amount = true;
  size_t least_rank = 0;                   // of a group
  int at_most = kUnset;                    // the group that bounds it
  std::optional<oracle::Function> length;  // if that follows from the rest
  std::vector<int> needs;                  // the axes in that formula
  // The lengths that must be accepted.
  std::optional<oracle::Function> low;
  std::optional<oracle::Function> high;
  int64_t multiple_of = 1;
};

struct ShapeItem {
  int axis = kUnset;  // without one, it has length 1
  int ones_of = kUnset;
  // Numbers of attributes.
  int pick = kUnset;
  int condition = kUnset;
};

struct ShapePattern {
  std::vector<ShapeItem> items;
  int along = kUnset;  // of a list

  bool Has(int axis) const { return std::ranges::count(items, axis, &ShapeItem::axis) > 0; }
  bool HasPick() const { return std::ranges::count(items, kUnset, &ShapeItem::pick) < std::ssize(items); }
};

// One way in which an operator's shapes go together. Its functions take the attributes, the lengths, and
// kDTypeVariables.
struct ShapeVariant {
  std::vector<Axis> axes;
  std::vector<std::optional<ShapePattern>> patterns;  // by declared parameter
  std::vector<std::string> attribute_names;
  std::optional<oracle::Function> when;
  std::optional<oracle::Function> valid;
  bool is_offered = true;
  std::vector<int> index_of;  // by declared parameter
  std::optional<oracle::TensorFormula> formula;
  std::optional<oracle::TensorFormula> complex_formula;

  int Find(std::string_view name) const;
  int Leading() const { return Find("..."); }
  bool OnlyMoves() const {
    return formula && std::ranges::all_of(formula->outputs, &oracle::TensorFormula::Output::is_rearrangement);
  }
  // Without a formula, any axis with a name may be reduced.
  bool IsReduced(int axis) const { return formula ? (formula->reduced_axes >> axis) % 2 == 1 : axis != Leading(); }
  oracle::Variables variables() const;
  // How many axes the pattern needs, and whether it takes more.
  size_t LeastRank(const ShapePattern& pattern) const;
  bool HasGroup(const ShapePattern& pattern) const;
};

struct PatternText {
  std::optional<std::string> axes;  // between the brackets
  std::string along;
};

// Takes a text for each parameter, and gives the role kShape to the attributes that they use. Throws InputError.
ShapeVariant ParseShapes(std::span<Parameter> parameters, std::span<const PatternText> texts);

// Throws as oracle::ParseTensorFormula does. A formula sees a list as one tensor, whose first axis counts the members
// unless they share out another.
void SetFormula(ShapeVariant& variant, std::span<const Parameter> parameters,
                std::span<const std::pair<std::string, std::string>> entries, bool takes_complex);

}  // namespace opconform::harness
