// Evaluates a program over a space, a batch of positions at a time: each node at all of them, before the next node.
//
// A reduction runs a frame of its own over the space and its axes, so its terms are never stored. A node that varies
// along fewer axes than the space has is computed once, into a table.
#pragma once

#include <map>

#include "oracle/tensor/reductions.h"
#include "oracle/tensor/walk.h"

namespace opconform::oracle {

// What the frames of one evaluation share.
template <typename Real>
struct FrameContext {
  const TensorFormula& formula;
  const TensorArguments& arguments;
  std::array<BoundedArithmetic<Real>, 2> arithmetic;  // limited in range, and rescaled
  std::map<int, std::vector<Bounded<Real>>> values;   // the tables, by node
  std::map<int, std::vector<double>> indices;
  std::map<int, Real> tops;  // the greatest finite value of a node

  const Node& operator[](int node) const { return formula.program->nodes[node]; }

  // With the dimensions of those axes at its end.
  Space Extended(Space space, uint32_t axes) const {
    for (; axes != 0; axes &= axes - 1) {
      const int axis = std::countr_zero(axes);
      for (size_t i = 0; i < arguments.axes[axis].size(); ++i) space.push_back({axis, i, arguments.axes[axis][i]});
    }
    return space;
  }
};

template <typename Real>
class Frame {
 public:
  using Value = Bounded<Real>;

  static constexpr int64_t kOutside = INT64_MIN / 2;

  Frame(FrameContext<Real>& context, Space space)
      : context_(context), space_(std::move(space)), size_(SizeOf(space_)), slots_(context.formula.freedoms.size()) {}

  // Makes each batch of those positions the current one in turn. `visit` gets how many came before it, and its size.
  void ForEachBatch(int64_t first, int64_t count, auto visit) {
    for (int64_t done = 0; done < count; done += kLanes, ++batch_) {
      first_ = first + done;
      count_ = std::min(kLanes, count - done);
      visit(done, count_);
    }
  }

  // `chosen` is as for TensorEvaluation::Enclose.
  const Value* Values(int node, const double* chosen = nullptr) {
    return Cached(node, slots_[node].values, context_.values, [=, this](Frame& frame, Value* values) {
      frame.Compute(node, values, &frame == this ? chosen : nullptr);
      if (!MayRoundStep(node)) return;
      for (Value& value : std::span(values, frame.count_)) value = value.PerhapsRounded(*context_.arguments.steps);
    });
  }

  // The plain values of a node that a library has exactly, such as a subscript. This is several times as fast.
  const double* Indices(int node) {
    return Cached(node, slots_[node].indices, context_.indices,
                  [=](Frame& frame, double* indices) { frame.ComputeIndices(node, indices); });
  }

  bool IsTabled(int node) const {
    constexpr int64_t kLargestTable = 1 << 18;
    const Node& own = context_[node];
    const int64_t size = SizeOf(context_.Extended({}, own.axes));
    if (IsReduction(own.op) || IsScan(own.op)) return IsScan(own.op) || size < size_;
    return own.depth > 0 && size <= std::min(size_ / 2, kLargestTable) && size_ > kLanes / 8;
  }

 private:
  template <typename Item>
  struct Lanes {
    std::vector<Item> items;
    int64_t batch = -1;
    const std::vector<Item>* table = nullptr;
    std::optional<Walk> into_table;
  };

  struct Slot {
    Lanes<Value> values;
    Lanes<double> indices;
    std::optional<Walk> walk;      // of a load or a position
    std::vector<int64_t> offsets;  // of a load
    std::unique_ptr<Frame> terms;  // of a reduction
  };

  template <typename Item>
  const Item* Cached(int node, Lanes<Item>& lanes, std::map<int, std::vector<Item>>& tables, auto compute) {
    const bool is_uniform = context_[node].axes == 0;
    if (lanes.batch == batch_ || (is_uniform && lanes.batch >= 0)) return lanes.items.data();
    if (std::exchange(lanes.batch, batch_) < 0) {
      lanes.items.resize(std::min(kLanes, size_));
      if (IsTabled(node)) {
        lanes.table = tables.contains(node) ? &tables.at(node) : &(tables[node] = Table<Item>(node, compute));
        lanes.into_table = Walk::Into(TableSpace(node), space_);
      }
    }
    Item* const items = lanes.items.data();
    if (lanes.table == nullptr) {
      compute(*this, items);
    } else {
      std::array<int64_t, kLanes> offsets;
      lanes.into_table->Offsets(first_, std::span(offsets).first(count_));
      std::transform(offsets.begin(), offsets.begin() + count_, items,
                     [table = lanes.table->data()](int64_t offset) { return table[offset]; });
    }
    if (is_uniform) std::fill(lanes.items.begin() + count_, lanes.items.end(), items[0]);
    return items;
  }

  // A scan's own axes come last.
  Space TableSpace(int node) const {
    const Node& own = context_[node];
    const uint32_t last = IsScan(own.op) ? static_cast<uint32_t>(own.value) : 0;
    return context_.Extended(context_.Extended({}, own.axes & ~last), last);
  }

  template <typename Item>
  std::vector<Item> Table(int node, auto compute) {
    Frame frame(context_, TableSpace(node));
    std::vector<Item> table(frame.size_);
    if constexpr (std::is_same_v<Item, Value>) {
      if (IsScan(context_[node].op)) {
        frame.Scan(node, table);
        return table;
      }
    }
    frame.ForEachBatch(0, frame.size_, [&](int64_t done, int64_t /*count*/) { compute(frame, &table[done]); });
    return table;
  }

  bool MayRoundStep(int node) const {
    const Op op = context_[node].op;
    const bool rounds = op > Op::kFloor || op == Op::kAdd || op == Op::kMultiply || op == Op::kPow ||
                        (op >= Op::kSum && op <= Op::kProduct);
    return context_.arguments.steps && rounds && !context_.formula.freedoms[node].is_rescaled;
  }

  const BoundedArithmetic<Real>& ArithmeticOf(int node) const {
    return context_.arithmetic[context_.formula.freedoms[node].is_rescaled ? 1 : 0];
  }

  // Calls `use` with a function that starts a reduction of the node's kind, for one position of the space.
  void WithReduction(int node, const double* chosen, auto use) const;
  void Reduce(int node, Value* values, const double* chosen);
  void Scan(int node, std::span<Value> table);
  Real Top(int node);
  // Of the elements that a load reads; negative for one outside its tensor.
  std::span<int64_t> Offsets(int node);
  void LoadValues(int node, Value* values);
  void Compute(int node, Value* values, const double* chosen);
  void ComputeIndices(int node, double* indices);

  FrameContext<Real>& context_;
  Space space_;
  int64_t size_;
  std::vector<Slot> slots_;  // by node
  int64_t batch_ = 0;
  int64_t first_ = 0;
  int64_t count_ = 0;
};

}  // namespace opconform::oracle
