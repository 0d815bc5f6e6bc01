// What each operation does to a batch.
#include "oracle/tensor/frame.h"

namespace opconform::oracle {

template <typename Real>
void Frame<Real>::WithReduction(int node, const double* chosen, auto use) const {
  const Op op = context_[node].op;
  const BoundedArithmetic<Real>& arithmetic = ArithmeticOf(node);
  if (op == Op::kSum || op == Op::kMean || op == Op::kCumulativeSum)
    return use([&](int64_t /*lane*/) { return BoundedSum<Real>(op, arithmetic, context_.formula.freedoms[node]); });
  if (op == Op::kProduct || op == Op::kCumulativeProduct)
    return use([&](int64_t /*lane*/) { return BoundedProduct<Real>(arithmetic); });
  use([&](int64_t lane) {
    return BoundedExtreme<Real>(op, chosen == nullptr ? std::nullopt : std::optional(chosen[lane]));
  });
}

template <typename Real>
void Frame<Real>::Reduce(int node, Value* values, const double* chosen) {
  const auto axes = static_cast<uint32_t>(context_[node].value);
  std::unique_ptr<Frame>& terms = slots_[node].terms;
  if (!terms) {
    // The space may have the same axes, each of length 1.
    Space outer = space_;
    std::erase_if(outer, [&](const Dimension& dimension) { return (axes >> dimension.axis) % 2 == 1; });
    terms = std::make_unique<Frame>(context_, context_.Extended(std::move(outer), axes));
  }
  const int64_t length = SizeOf(context_.Extended({}, axes));
  WithReduction(node, chosen, [&](auto start) {
    auto reduction = start(0);
    if (length == 0) std::fill_n(values, count_, reduction.Result());
    int64_t lane = 0;
    int64_t left = length;
    terms->ForEachBatch(first_ * length, count_ * length, [&](int64_t /*done*/, int64_t count) {
      for (const Value& term : std::span(terms->Values(context_[node].operands[0]), count)) {
        reduction.Add(term);
        if (--left > 0) continue;
        values[lane++] = reduction.Result();
        left = length;
        if (lane < count_) reduction = start(lane);
      }
    });
  });
}

template <typename Real>
void Frame<Real>::Scan(int node, std::span<Value> table) {
  const int64_t length = SizeOf(context_.Extended({}, static_cast<uint32_t>(context_[node].value)));
  WithReduction(node, nullptr, [&](auto start) {
    auto reduction = start(0);
    int64_t left = length;
    ForEachBatch(0, size_, [&](int64_t done, int64_t count) {
      for (const Value& term : std::span(Values(context_[node].operands[0]), count)) {
        reduction.Add(term);
        table[done++] = reduction.Result();
        if (--left == 0) {
          left = length;
          reduction = start(0);
        }
      }
    });
  });
}

template <typename Real>
Real Frame<Real>::Top(int node) {
  if (context_.tops.contains(node)) return context_.tops.at(node);
  Real top = 0;
  Frame frame(context_, TableSpace(node));
  frame.ForEachBatch(0, frame.size_, [&](int64_t /*done*/, int64_t count) {
    for (const Value& x : std::span(frame.Values(node), count))
      top = x.value > top && !std::isinf(x.value) ? x.value : top;
  });
  return context_.tops[node] = top;
}

template <typename Real>
std::span<int64_t> Frame<Real>::Offsets(int node) {
  const Load& load = context_.formula.program->loads[static_cast<size_t>(context_[node].value)];
  Slot& slot = slots_[node];
  if (slot.offsets.empty()) {
    slot.offsets.resize(std::min(kLanes, size_));
    if (const auto place = PlaceOf(load, context_.arguments, space_))
      slot.walk = Walk(space_, place->strides, place->start);
  }
  const std::span offsets = std::span(slot.offsets).first(count_);
  if (!slot.walk) {
    std::ranges::fill(offsets, kOutside);
    return offsets;
  }
  slot.walk->Offsets(first_, offsets);
  for (size_t item = 0; item < load.subscripts.size(); ++item) {
    if (load.subscripts[item].node < 0) continue;
    const auto [length, stride] = context_.arguments.inputs[load.input].items[item][0];
    const auto end = static_cast<double>(length);
    const double* index = Indices(load.subscripts[item].node);
    for (int64_t& offset : offsets) {
      const double place = *index < 0 ? *index + end : *index;
      offset = place >= 0 && place < end ? offset + static_cast<int64_t>(place) * stride : kOutside;
      ++index;
    }
  }
  return offsets;
}

template <typename Real>
void Frame<Real>::LoadValues(int node, Value* values) {
  const Load& load = context_.formula.program->loads[static_cast<size_t>(context_[node].value)];
  const TensorArguments::Input& input = context_.arguments.inputs[load.input];
  const std::span<int64_t> offsets = Offsets(node);
  std::array<double, kLanes> loaded;
  input.load(offsets, load.part, std::span(loaded).first(count_));
  for (int64_t i = 0; i < count_; ++i) {
    const double size = std::abs(loaded[i]);
    values[i] = {loaded[i], offsets[i] < 0 ? HUGE_VAL : size < input.flushes_below ? size : 0};
  }
  for (int64_t i = 0; input.rounded_to && i < count_; ++i) {
    if (!std::isfinite(loaded[i]) || Round(*input.rounded_to, loaded[i]) == loaded[i]) continue;
    values[i].error +=
        std::abs(loaded[i]) > MaxFinite(*input.rounded_to) ? HUGE_VAL : Ulp(*input.rounded_to, loaded[i]);
  }
  if (!input.load_low) return;
  input.load_low(offsets, load.part, std::span(loaded).first(count_));
  for (int64_t i = 0; i < count_; ++i) {
    values[i].value += loaded[i];
    if (input.rounded_to) values[i].error += std::abs(loaded[i]);
  }
}

template <typename Real>
void Frame<Real>::Compute(int node, Value* values, const double* chosen) {
  using Arithmetic = BoundedArithmetic<Real>;
  const Node& own = context_[node];
  const Arithmetic arithmetic = ArithmeticOf(node);
  const TensorArguments& arguments = context_.arguments;
  const auto fill = [values, count = count_](auto value_at) {
    for (int64_t i = 0; i < count; ++i) values[i] = value_at(i);
  };
  if (own.is_constant) {
    const Estimate<long double> constant = Function(context_.formula.program, node).InLongDouble({});
    return fill([value = arithmetic.Constant(static_cast<Real>(ball::Middle(constant)))](int64_t) { return value; });
  }
  const auto number = static_cast<size_t>(own.value);
  if (own.op == Op::kAttribute && number < arguments.attributes.size())
    return fill([&](int64_t) { return Value{arguments.attributes[number].value, arguments.attributes[number].error}; });
  if (own.op == Op::kAttribute || own.op == Op::kPosition)
    return fill([&, indices = Indices(node)](int64_t i) { return arithmetic.Constant(indices[i]); });
  if (own.op == Op::kLoad) return LoadValues(node, values);
  if (IsReduction(own.op)) return Reduce(node, values, chosen);

  const Value* a = Values(own.operands[0]);
  const bool is_unary = own.operands[1] < 0;
  const Value* b = is_unary ? a : Values(own.operands[1]);
  const auto apply = [&](auto operation) {
    fill([=](int64_t i) { return arithmetic.Limited(operation(a[i], b[i]), a[i], b[i]); });
  };
  const auto on_plain = [&](auto operation) {
    apply([&](const Value& x, const Value& y) { return operation(x.WithShift(0), y.WithShift(0)); });
  };
  switch (own.op) {
    case Op::kNegate:
      return fill([&](int64_t i) { return Value{-a[i].value, a[i].error, a[i].shift}; });
    case Op::kSelect:
      return fill([&, c = Values(own.operands[2])](int64_t i) { return Arithmetic::Select(a[i], b[i], c[i]); });
    case Op::kSignBit:
      return fill([&](int64_t i) { return Value{Real(std::signbit(a[i].value)), Real(a[i].HasDoubtfulSign())}; });
    case Op::kIsNan:
      return fill(
          [&](int64_t i) { return Value{Real(std::isnan(a[i].value)), std::isinf(a[i].error) ? a[i].error : 0}; });
    case Op::kLess:
    case Op::kEqual:
      return on_plain([&](const Value& x, const Value& y) { return Arithmetic::Compare(own.op, x, y); });
    case Op::kAdd:
      return apply([&](const Value& x, const Value& y) { return arithmetic.Add(x, y); });
    case Op::kMultiply:
      return apply([&](const Value& x, const Value& y) { return arithmetic.Multiply(x, y); });
    case Op::kDivide:
      return apply([&](const Value& x, const Value& y) { return arithmetic.Divide(x, y); });
    case Op::kSqrt:
      return on_plain([&](const Value& x, const Value& /*y*/) { return arithmetic.Sqrt(x); });
    case Op::kLog:
      return apply([&](const Value& x, const Value& /*y*/) { return arithmetic.Log(x); });
    case Op::kExp: {
      const Real top = context_.formula.freedoms[node].is_rescaled ? Top(own.operands[0]) : 0;
      return on_plain([&](const Value& x, const Value& /*y*/) { return arithmetic.Exp(x, top); });
    }
    case Op::kStored:
      return on_plain([format = arguments.outputs[number]](const Value& x, const Value& /*y*/) {
        return format ? x.PerhapsRounded(*format) : x;
      });
    default:
      if (own.op == Op::kPow && context_[own.operands[1]].op == Op::kConstant && b->value == 2)
        return apply([&](const Value& x, const Value& /*y*/) { return arithmetic.Multiply(x, x); });
      return apply([&](const Value& x, const Value& y) {
        if (own.op == Op::kLog1p && x.shift > 0) return arithmetic.Log(x);
        const Value plain = y.WithShift(0);
        return arithmetic.Other(own.op, x.WithShift(0), is_unary ? nullptr : &plain);
      });
  }
}

template <typename Real>
void Frame<Real>::ComputeIndices(int node, double* indices) {
  const Node& own = context_[node];
  const TensorArguments& arguments = context_.arguments;
  const auto number = static_cast<size_t>(own.is_constant ? 0 : own.value);
  const auto fill = [indices, count = count_](auto index_at) {
#pragma omp simd
    for (int64_t i = 0; i < count; ++i) indices[i] = index_at(i);
  };
  const auto operand = [&](int place) { return Indices(own.operands[place]); };
  if (own.op == Op::kAttribute && number >= arguments.attributes.size()) {
    const auto length = SizeOf(context_.Extended({}, 1U << (number - arguments.attributes.size())));
    return fill([=](int64_t) { return static_cast<double>(length); });
  }
  switch (own.is_constant ? Op::kConstant : own.op) {
    case Op::kPosition: {
      std::optional<Walk>& walk = slots_[node].walk;
      if (!walk) walk = Walk::Into(context_.Extended({}, own.axes), space_);
      std::array<int64_t, kLanes> positions;
      walk->Offsets(first_, std::span(positions).first(count_));
      return fill([&](int64_t i) { return static_cast<double>(positions[i]); });
    }
    case Op::kLoad: {
      const Load& load = context_.formula.program->loads[number];
      return arguments.inputs[load.input].load(Offsets(node), load.part, std::span(indices, count_));
    }
    case Op::kNegate:
      return fill([a = operand(0)](int64_t i) { return -a[i]; });
    case Op::kAdd:
      return fill([a = operand(0), b = operand(1)](int64_t i) { return a[i] + b[i]; });
    case Op::kMultiply:
      return fill([a = operand(0), b = operand(1)](int64_t i) { return a[i] * b[i]; });
    case Op::kFmod:
      return fill([a = operand(0), b = operand(1)](int64_t i) { return std::fmod(a[i], b[i]); });
    case Op::kLess:
      return fill([a = operand(0), b = operand(1)](int64_t i) { return a[i] < b[i] ? 1.0 : 0.0; });
    case Op::kEqual:
      return fill([a = operand(0), b = operand(1)](int64_t i) { return a[i] == b[i] ? 1.0 : 0.0; });
    case Op::kIsNan:
      return fill([a = operand(0)](int64_t i) { return std::isnan(a[i]) ? 1.0 : 0.0; });
    case Op::kSignBit:
      return fill([a = operand(0)](int64_t i) { return a[i] < 0 ? 1.0 : 0.0; });
    case Op::kSelect:
      return fill([a = operand(0), b = operand(1), c = operand(2)](int64_t i) {
        const double yes = b[i];
        const double no = c[i];
        return a[i] != 0 ? yes : no;
      });
    default:
      return fill([values = Values(node)](int64_t i) { return static_cast<double>(values[i].value); });
  }
}

namespace {

template <typename Real>
class Evaluation : public TensorEvaluation {
 public:
  Evaluation(const TensorFormula& formula, size_t output, Space space, const TensorArguments& arguments)
      : context_{formula,
                 arguments,
                 {{{arguments.working, arguments.rounds_to_nearest, false},
                   {arguments.working, arguments.rounds_to_nearest, true}}}},
        roots_(formula.outputs[output].roots),
        frame_(context_, std::move(space)) {
    if (context_[roots_[0]].op == Op::kAdd) FindTerms(roots_[0]);
  }

  void Enclose(int64_t first, std::span<const double> chosen, std::span<Enclosure> results) override {
    frame_.ForEachBatch(first, std::ssize(results), [&](int64_t done, int64_t count) {
      const std::span batch = results.subspan(done, count);
      const Bounded<Real>* real = frame_.Values(roots_[0], chosen.empty() ? nullptr : &chosen[done]);
      const Bounded<Real>* imaginary = roots_.size() > 1 ? frame_.Values(roots_[1]) : nullptr;
      for (int64_t i = 0; i < count; ++i) {
        const Bounded<Real> x = real[i].WithShift(0);
        const Bounded<Real> y = imaginary != nullptr ? imaginary[i].WithShift(0) : Bounded<Real>();
        const auto error = static_cast<double>(std::max(x.error, y.error));
        const auto nearest = static_cast<double>(x.value);
        const auto other = static_cast<double>(y.value);
        batch[i] = {{nearest, other},
                    {std::isfinite(nearest) ? static_cast<double>(x.value - nearest) : 0,
                     std::isfinite(other) ? static_cast<double>(y.value - other) : 0},
                    std::isnan(x.error + y.error) ? HUGE_VAL : error};
      }
      for (const int term : terms_) {
        const Bounded<Real>* values = frame_.Values(term);
        for (Enclosure& result : batch)
          result.largest_term = std::fmax(result.largest_term, static_cast<double>(std::abs((values++)->value)));
      }
    });
  }

  double TermsPerElement() const override {
    std::vector<bool> is_needed(context_.formula.freedoms.size());
    for (const int root : roots_) is_needed[root] = true;
    double terms = 0;
    for (int node = std::ranges::max(roots_); node >= 0; --node) {
      const Node& own = context_[node];
      if (!is_needed[node] || frame_.IsTabled(node)) continue;
      if (IsReduction(own.op))
        terms += static_cast<double>(SizeOf(context_.Extended({}, static_cast<uint32_t>(own.value))));
      for (const int operand : own.operands) {
        if (operand >= 0 && !IsReduction(own.op)) is_needed[operand] = true;
      }
    }
    return terms;
  }

 private:
  void FindTerms(int sum) {
    constexpr size_t kMostTerms = 16;
    for (int term : std::span(context_[sum].operands).first(2)) {
      while (context_[term].op == Op::kNegate) term = context_[term].operands[0];
      const Node& own = context_[term];
      if (own.depth == 0 || own.is_constant || own.op == Op::kLoad || terms_.size() == kMostTerms) continue;
      terms_.push_back(term);
      if (own.op == Op::kAdd) FindTerms(term);
    }
  }

  FrameContext<Real> context_;
  const std::vector<int>& roots_;
  Frame<Real> frame_;
  std::vector<int> terms_;
};

}  // namespace

std::unique_ptr<TensorEvaluation> TensorEvaluation::Of(const TensorFormula& formula, size_t output, Space space,
                                                       const TensorArguments& arguments) {
  const auto is_long = [](const TensorArguments::Input& input) { return input.load_low != nullptr; };
  if (arguments.working == kDouble || (!arguments.working && std::ranges::any_of(arguments.inputs, is_long)))
    return std::make_unique<Evaluation<long double>>(formula, output, std::move(space), arguments);
  return std::make_unique<Evaluation<double>>(formula, output, std::move(space), arguments);
}

}  // namespace opconform::oracle
