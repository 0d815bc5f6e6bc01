// Along a row of the output, a subscript is linear until a comparison in it changes. So one evaluation, of values and
// slopes, gives a whole run.
#include "oracle/tracer.h"

#include <bit>

#include "oracle/formula/operations.h"
#include "oracle/tensor/walk.h"

namespace opconform::oracle {
namespace {

// The runs of a row are kept if it has no more elements than this, and all rows have the same.
constexpr int64_t kLongestKeptRow = 4096;

class RowTracer : public Tracer {
 public:
  RowTracer(const TensorFormula& formula, size_t output, Space space, const TensorArguments& arguments)
      : program_(formula.program),
        root_(formula.outputs[output].roots[0]),
        arguments_(arguments),
        space_(std::move(space)),
        ways_(SizeOf(space_) > 256 ? 16 : 1),
        known_(program_->nodes.size() * ways_),
        dimensions_(program_->nodes.size(), kNoDimension) {
    // The row is the last axis that has several elements.
    const auto row = std::find_if(space_.rbegin(), space_.rend(), [](const Dimension& own) { return own.length != 1; });
    std::rotate(space_.begin(), row.base(), space_.end());
    if (space_.empty()) space_.push_back({-1, 0, 1});
    position_.resize(space_.size());
    places_.resize(program_->loads.size());
    const int axis = space_.back().axis;
    const uint32_t along = axis >= 0 && arguments.axes[axis].size() == 1 ? 1U << axis : 0;
    rows_are_alike_ = space_.back().length <= kLongestKeptRow;
    ForEachNeeded([&](const Node& node) {
      int& only = dimensions_[&node - program_->nodes.data()];
      for (int i = 0; i < std::ssize(space_); ++i) {
        if (space_[i].length > 1 && (node.axes >> space_[i].axis) % 2 == 1) only = only == kNoDimension ? i : kSeveral;
      }
      const auto varies = [&](int other) { return other >= 0 && (program_->nodes[other].axes & ~along) != 0; };
      if (node.op == Op::kSelect && varies(node.operands[0])) rows_are_alike_ = false;
      if (node.op != Op::kLoad) return;
      places_[NumberOf(node)] = PlaceOf(LoadOf(node), arguments_, space_);
      rows_are_alike_ &= std::ranges::none_of(LoadOf(node).subscripts, varies, &Load::Subscript::node);
    });
  }

  std::span<const Run> Trace(int64_t first, int64_t count) override {
    const int64_t width = space_.back().length;
    runs_.clear();
    for (MoveTo(first); count > 0; NextRow()) {
      const int64_t end = std::min(width, position_.back() + count);
      count -= end - position_.back();
      const bool is_usual = rows_are_alike_ && end - position_.back() == width;
      if (is_usual && !kept_.empty()) {
        for (const auto& [run, place] : kept_) runs_.emplace_back(run).offset += RowOffset(place);
      } else {
        AddRuns(end, is_usual);
      }
    }
    return runs_;
  }

  std::vector<Run> Reads(int64_t index) override {
    std::vector<Run> reads;
    bool reduces = false;
    ForEachNeeded([&](const Node& node) { reduces |= IsReduction(node.op) || IsScan(node.op); });
    MoveTo(index);
    Begin(1);
    ForEachNeeded([&](const Node& node) {
      if (node.op == Op::kLoad && !reduces) reads.insert(reads.begin(), Locate(node));
    });
    return reads;
  }

 private:
  // value + slope * i, for the i-th element of the run.
  struct Line {
    double value = 0;
    double slope = 0;
  };

  // A node's line from one place on. If it depends on one dimension, other rows come by the same place.
  struct Known {
    Line line;
    int64_t place = -1;
    int64_t length = 0;  // for which it holds
  };
  static constexpr int kNoDimension = -1;
  static constexpr int kSeveral = -2;

  static size_t NumberOf(const Node& node) { return static_cast<size_t>(node.value); }
  const Load& LoadOf(const Node& node) const { return program_->loads[NumberOf(node)]; }

  // From the root down.
  void ForEachNeeded(auto visit) const {
    std::vector<bool> is_needed(root_ + 1);
    is_needed[root_] = true;
    for (int number = root_; number >= 0; --number) {
      const Node& node = program_->nodes[number];
      if (!is_needed[number]) continue;
      visit(node);
      std::vector<int> operands(node.operands.begin(), node.operands.end());
      if (node.op == Op::kLoad)
        std::ranges::transform(LoadOf(node).subscripts, std::back_inserter(operands), &Load::Subscript::node);
      for (const int operand : operands) {
        if (operand >= 0) is_needed[operand] = true;
      }
    }
  }

  void MoveTo(int64_t index) {
    for (size_t i = space_.size(); i-- > 0; index /= space_[i].length) position_[i] = index % space_[i].length;
  }

  void NextRow() {
    position_.back() = 0;
    for (size_t i = space_.size() - 1; i-- > 0; position_[i] = 0) {
      if (++position_[i] < space_[i].length) return;
    }
  }

  void Begin(int64_t longest) {
    ++run_;
    length_ = longest;
  }

  void AddRuns(int64_t end, bool keeps) {
    for (; position_.back() < end; position_.back() += length_) {
      Begin(end - position_.back());
      int number = root_;
      while (program_->nodes[number].op == Op::kSelect) number = Branch(program_->nodes[number]);
      const Node& node = program_->nodes[number];
      const bool is_attribute = node.op == Op::kAttribute && NumberOf(node) < arguments_.attributes.size();
      Run run = node.op == Op::kLoad ? Locate(node)
                : is_attribute       ? Run{Run::kAttribute, static_cast<int64_t>(node.value)}
                                     : Run{Run::kValue, std::bit_cast<int64_t>(Evaluate(number).value)};
      run.length = length_;
      runs_.push_back(run);
      if (!keeps) continue;
      const Place* place = run.input >= 0 ? &*places_[NumberOf(node)] : nullptr;
      kept_.emplace_back(run, place).first.offset -= RowOffset(place);
    }
  }

  int64_t RowOffset(const Place* place) const {
    return place == nullptr
               ? 0
               : std::inner_product(position_.begin(), position_.end() - 1, place->strides.begin(), int64_t{0});
  }

  // Ends the run before the line's sign changes, with 0 counted as positive.
  bool IsNegative(const Line& line) {
    const bool is_negative = line.value < 0;
    if (line.slope != 0 && (line.slope > 0) == is_negative) {
      const double steps = is_negative ? std::ceil(-line.value / line.slope) : std::floor(line.value / -line.slope) + 1;
      if (steps < static_cast<double>(length_)) length_ = std::max<int64_t>(static_cast<int64_t>(steps), 1);
    }
    return is_negative;
  }

  // Ends the run at once unless the line is level.
  double Level(const Line& line) {
    if (line.slope != 0) length_ = 1;
    return line.value;
  }

  int Branch(const Node& select) { return select.operands[Level(Evaluate(select.operands[0])) != 0 ? 1 : 2]; }

  Run Locate(const Node& node) {
    const Load& load = LoadOf(node);
    const std::optional<Place>& place = places_[NumberOf(node)];
    if (!place) return {Run::kOutside};
    Run run{static_cast<int>(load.input), place->start + RowOffset(&*place) + position_.back() * place->strides.back(),
            place->strides.back(), 1};
    for (size_t item = 0; item < load.subscripts.size(); ++item) {
      if (load.subscripts[item].node < 0) continue;
      const auto [length, stride] = arguments_.inputs[load.input].items[item][0];
      const auto end = static_cast<double>(length);
      Line index = Evaluate(load.subscripts[item].node);
      if (IsNegative(index)) index.value += end;
      if (IsNegative(index) || !IsNegative({index.value - end, index.slope})) return {Run::kOutside};
      run.offset += static_cast<int64_t>(index.value) * stride;
      run.stride += length_ > 1 ? static_cast<int64_t>(index.slope) * stride : 0;
    }
    return run;
  }

  Line Evaluate(int number) {
    const int only = dimensions_[number];
    const int64_t place = only == kSeveral ? run_ : only == kNoDimension ? 0 : position_[only];
    Known& known = known_[number * ways_ + (place & (ways_ - 1))];
    if (known.place != place) {
      const int64_t outer = std::exchange(length_, INT64_MAX);
      const Line line = Compute(number);
      known = {line, place, std::exchange(length_, outer)};
    }
    length_ = std::min(length_, known.length);
    return known.line;
  }

  Line Variable(const Node& node) {
    const size_t number = NumberOf(node);
    if (node.op == Op::kAttribute) {
      if (number < arguments_.attributes.size()) return {arguments_.attributes[number].value};
      const std::vector<int64_t>& lengths = arguments_.axes[number - arguments_.attributes.size()];
      return {std::accumulate(lengths.begin(), lengths.end(), 1.0, std::multiplies<double>())};
    }
    Line line;
    if (node.op == Op::kLoad) {
      const Run run = Locate(node);
      if (run.stride != 0) length_ = 1;
      if (run.input < 0) return {NAN};
      arguments_.inputs[run.input].load({&run.offset, 1}, 0, {&line.value, 1});
      return line;
    }
    for (size_t i = 0; i < space_.size(); ++i) {
      if (space_[i].axis != static_cast<int>(number)) continue;
      const std::span later = std::span(arguments_.axes[number]).subspan(space_[i].index + 1);
      const double stride = std::accumulate(later.begin(), later.end(), 1.0, std::multiplies<double>());
      line.value += static_cast<double>(position_[i]) * stride;
      if (i + 1 == space_.size()) line.slope = stride;
    }
    return line;
  }

  Line Compute(int number) {
    const Node& node = program_->nodes[number];
    if (node.is_constant)
      return {node.op == Op::kConstant ? node.value : ball::Middle(Function(program_, number).InDouble({}))};
    if (node.operands[0] < 0) return Variable(node);
    if (node.op == Op::kSelect) return Evaluate(Branch(node));
    const Line a = Evaluate(node.operands[0]);
    const Line b = node.operands[1] < 0 ? Line() : Evaluate(node.operands[1]);
    const Line difference{a.value - b.value, a.slope - b.slope};
    switch (node.op) {
      case Op::kStored:
        return a;
      case Op::kNegate:
        return {-a.value, -a.slope};
      case Op::kAdd:
        return {a.value + b.value, a.slope + b.slope};
      case Op::kMultiply:
        return b.slope == 0 ? Line{a.value * b.value, a.slope * b.value} : Line{Level(a) * b.value, a.value * b.slope};
      case Op::kIsNan:
        return {std::isnan(a.value) ? 1.0 : 0.0};
      case Op::kLess:
      case Op::kSignBit:
        return {IsNegative(difference) ? 1.0 : 0.0};
      case Op::kEqual:
        return {!IsNegative(difference) && !IsNegative({-difference.value, -difference.slope}) && a.value == b.value
                    ? 1.0
                    : 0.0};
      case Op::kFmod: {
        const Line remainder{std::fmod(a.value, Level(b)), a.slope};
        if (IsNegative(a) || IsNegative(remainder) || !IsNegative({remainder.value - b.value, a.slope})) length_ = 1;
        return remainder;
      }
      default: {
        ball::Operations<double> operations;
        const auto x = operations.FromBall({Level(a)});
        const auto y = operations.FromBall({Level(b)});
        return {ball::Middle(
            operations.ToBall(node.operands[1] < 0 ? operations.Unary(node.op, x) : operations.Binary(node.op, x, y)))};
      }
    }
  }

  std::shared_ptr<const Program> program_;
  int root_;
  const TensorArguments& arguments_;
  Space space_;
  std::vector<std::optional<Place>> places_;  // by load
  bool rows_are_alike_;
  std::vector<std::pair<Run, const Place*>> kept_;  // without the offset of their row

  std::vector<int64_t> position_;
  int64_t ways_;
  std::vector<Known> known_;     // so many for each node
  std::vector<int> dimensions_;  // by node: the one that it depends on
  int64_t run_ = 0;
  int64_t length_ = 0;
  std::vector<Run> runs_;
};

}  // namespace

std::unique_ptr<Tracer> Tracer::Of(const TensorFormula& formula, size_t output, Space space,
                                   const TensorArguments& arguments) {
  return std::make_unique<RowTracer>(formula, output, std::move(space), arguments);
}

}  // namespace opconform::oracle
