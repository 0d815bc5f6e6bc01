#include "harness/generate/shrink.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <utility>

#include "harness/base/allocation.h"
#include "harness/base/text.h"
#include "harness/check/attribution.h"
#include "harness/generate/case_source.h"

namespace opconform::harness {
namespace {

// With more steps than this, only whole steps are removed or all changed alike.
constexpr size_t kFewSteps = 4;
// Of a long list, only the first members are edited until it has shrunk.
constexpr size_t kFewTensors = 8;
// Of a tensor whose recipe is replaced by its elements.
constexpr int64_t kMostListedElements = 1 << 20;

void ForEachTensor(Call& call, const std::function<void(Tensor&)>& change) {
  for (Tensor* tensor : TensorsOf(call)) change(*tensor);
}

// Steps of other operators are changed along with the one that failed, and may have fewer tensors.
CallEdit OnTensor(size_t number, const std::function<void(Tensor&)>& change) {
  return [=](Call& call) {
    const Prototype::Positions& positions = call.prototype().tensors();
    if (number < positions.size() && call.TensorAt(positions[number])) change(*call.TensorAt(positions[number]));
  };
}

// Keeps the room that the storage has after the view.
void Reshape(Tensor& tensor, const std::function<void(Tensor&)>& change) {
  const int64_t room = StoredCount(tensor) - ReachOf(tensor).end;
  change(tensor);
  if (IsDense(tensor)) tensor.strides.reset();
  if (tensor.storage) tensor.storage = Shape{std::max<int64_t>(ReachOf(tensor).end + room, 0)};
}

// Axes count from the last, as in broadcasting. The tensors keep the difference between their extents.
void SetExtent(Call& call, size_t axis, int64_t from, int64_t to) {
  const bool broadcasts = call.op->signature().broadcasts;
  ForEachTensor(call, [&](Tensor& tensor) {
    if (axis >= tensor.shape.size()) return;
    Reshape(tensor, [&](Tensor& changed) {
      int64_t& extent = changed.shape.rbegin()[static_cast<int>(axis)];
      const bool is_broadcast = broadcasts && extent == 1 && from != 1;
      if (extent >= from && !is_broadcast) extent += to - from;
    });
  });
}

// Keeps one half of an axis, in which the elements of the inputs meet as they did. A crash names no element, so this is
// how one is found.
void KeepHalf(Call& call, size_t axis, int64_t extent, bool is_second) {
  const int64_t first = is_second ? extent / 2 : 0;
  const int64_t kept = is_second ? extent - first : extent / 2;
  for (Tensor* input : InputsOf(call)) {
    if (axis >= input->shape.size() || input->shape.rbegin()[static_cast<int>(axis)] != extent) continue;
    const DTypeInfo& type = Info(input->dtype);
    const int64_t inner = Count({input->shape.end() - static_cast<int>(axis), input->shape.end()});
    Bytes elements;
    for (int64_t start = 0; start < Count(input->shape); start += extent * inner)
      std::ranges::copy(Generate(input->data, type, start + first * inner, kept * inner), std::back_inserter(elements));
    if (!elements.empty()) input->data = LiteralOf(type, elements);
  }
  SetExtent(call, axis, extent, kept);
}

void DropAxis(Call& call, size_t axis) {
  ForEachTensor(call, [&](Tensor& tensor) {
    if (axis >= tensor.shape.size() || tensor.shape.size() == 1) return;
    Reshape(tensor, [&](Tensor& changed) {
      const int back = static_cast<int>(axis) + 1;
      changed.shape.erase(changed.shape.end() - back);
      if (changed.strides) changed.strides->erase(changed.strides->end() - back);
    });
  });
}

void Flatten(Tensor& tensor) {
  if (IsDense(tensor))
    Reshape(tensor, [](Tensor& changed) {
      changed.shape = {Count(changed.shape)};
      changed.strides.reset();
    });
}

void TakeEveryOtherElement(Tensor& tensor) {
  tensor.strides = RowMajorStrides(tensor.shape);
  for (int64_t& stride : *tensor.strides) stride *= 2;
}

void LeaveInPlaceForm(Call& call) {
  if (InputsOf(call).size() == call.prototype().inputs().size()) call = OutOfPlace(call);
}

// A view in place is written as well as read, and only this shows which of the two goes wrong.
void MoveViewToOutput(Call& call) {
  if (!call.in_place || call.Input() == nullptr || call.Input()->buffer) return;
  const Tensor view = *call.Input();
  LeaveInPlaceForm(call);
  if (call.in_place || call.Output()->shape != view.shape) return;
  *call.Output() = {call.Output()->dtype, view.shape, view.strides, view.offset, view.storage, view.format};
  *call.Input() = {.dtype = view.dtype, .shape = view.shape, .format = view.format, .data = view.data};
}

void DropUnusedData(Tensor& tensor) {
  const auto used = static_cast<size_t>(std::max<int64_t>(Count(tensor.shape), 1) * Info(tensor.dtype).Parts());
  if (auto* literal = std::get_if<Literal>(&tensor.data)) literal->parts.resize(std::min(literal->parts.size(), used));
}

// Literal data keeps its values.
void Retype(Tensor& tensor, DType dtype) {
  const auto convert = [&](uint64_t& part) { part = PartBits(Info(dtype), PartValue(Info(tensor.dtype), part)); };
  if (auto* literal = std::get_if<Literal>(&tensor.data)) std::ranges::for_each(literal->parts, convert);
  if (auto* patched = std::get_if<Patched>(&tensor.data)) {
    std::ranges::for_each(patched->base.parts, convert);
    std::ranges::for_each(patched->patches | std::views::values, convert);
  }
  tensor.dtype = dtype;
}

void SetData(Call& call, const std::vector<Literal>& elements) {
  for (size_t i = 0; i < elements.size(); ++i) call.Input(i)->data = elements[i];
}

void MakeDense(Tensor& tensor) {
  if (tensor.strides) Reshape(tensor, [](Tensor& changed) { changed.strides.reset(); });
}

// Where elements share a place, all hold the last one's value. A fault may need those values, and not the strides.
void MakeDenseAsRead(Tensor& tensor) {
  const int64_t count = Count(tensor.shape);
  if (tensor.buffer || count > kMostListedElements || !MayOverlapItself(tensor)) return;
  const DTypeInfo& type = Info(tensor.dtype);
  std::unordered_map<int64_t, int64_t> last_at;
  Cursor cursor(tensor);
  for (int64_t i = 0; i < count; ++i) last_at[cursor.Next()] = i;
  Bytes elements(count * type.Size());
  for (int64_t i = 0; i < count; ++i)
    Generate(tensor.data, type, last_at[cursor.Next()], std::span(elements).subspan(i * type.Size(), type.Size()));
  tensor.data = LiteralOf(type, elements);
  MakeDense(tensor);
}

void NarrowSpan(Tensor& tensor) {
  if (HasWideSpan(tensor) && !IsDense(tensor)) Reshape(tensor, TakeEveryOtherElement);
}

// A stride may be too large for the library long before its span is.
void CutWideStride(Tensor& tensor) {
  if (HasWideSpan(tensor) && !IsDense(tensor))
    Reshape(tensor, [](Tensor& changed) { *std::ranges::max_element(*changed.strides) /= 256; });
}

void AddProtocolEdits(std::vector<CallEdit>& edits) {
  edits.insert(edits.end(),
               {
                   [](Call& call) { call.vendor_inputs = false; },
                   [](Call& call) { call.protocol.misuse = {}; },
                   [](Call& call) { call.protocol.launcher = {}; },
                   [](Call& call) { call.protocol.float_mode = {}; },
                   [](Call& call) { call.protocol.placement = {}; },
                   [](Call& call) { call.protocol.strides = {}; },
                   [](Call& call) { call.protocol.order = {}; },
                   [](Call& call) { call.protocol.stream = {}; },
                   [](Call& call) { call.protocol.reuse = {}; },
                   [](Call& call) { call.protocol.fill = {}; },
                   [](Call& call) { call.protocol.fill = std::min(call.protocol.fill, Fill::kAfterPlan); },
                   [](Call& call) { ForEachTensor(call, [](Tensor& tensor) { tensor.buffer.reset(); }); },
                   LeaveInPlaceForm,
                   MoveViewToOutput,
                   [](Call& call) { ForEachTensor(call, [](Tensor& tensor) { tensor.format = kFormatNd; }); },
               });
}

void AddFeatureEdits(const Call& original, std::vector<CallEdit>& edits) {
  AddProtocolEdits(edits);
  const std::function<void(Tensor&)> changes[] = {
      [](Tensor& tensor) {
        tensor = {.dtype = tensor.dtype, .shape = tensor.shape, .format = tensor.format, .data = tensor.data};
      },
      MakeDense,
      MakeDenseAsRead,
      NarrowSpan,
      CutWideStride,
      [](Tensor& tensor) {
        if (tensor.offset != 0) Reshape(tensor, [](Tensor& changed) { changed.offset = 0; });
      },
      [](Tensor& tensor) {
        if (tensor.offset > 1) Reshape(tensor, [](Tensor& changed) { changed.offset /= 2; });
      },
      [](Tensor& tensor) { tensor.storage.reset(); },
      DropUnusedData,
  };
  const size_t tensors =
      std::max(original.op->prototype().tensors().size(), std::min(original.prototype().tensors().size(), kFewTensors));
  // A long list would use up the attempts one member at a time.
  if (original.prototype().tensors().size() > kFewTensors)
    edits.emplace_back([plain = changes[0]](Call& call) { ForEachTensor(call, plain); });
  for (const auto& change : changes) {
    for (size_t number = 0; number < tensors; ++number) edits.push_back(OnTensor(number, change));
  }
}

void AddShapeEdits(const Call& original, std::vector<CallEdit>& edits) {
  if (TensorsOf(original).empty()) return;
  if (const std::vector<CallEdit> own = original.op->cases().ShapeEdits(original); !own.empty()) {
    edits.insert(edits.end(), own.begin(), own.end());
    return;
  }
  const bool broadcasts = original.op->signature().broadcasts;
  const Shape shape = (broadcasts ? TensorsOf(original).back() : TensorsOf(original).front())->shape;
  if (shape.size() != 1) edits.emplace_back([](Call& call) { ForEachTensor(call, Flatten); });
  for (size_t axis = shape.size(); axis-- > 0;) edits.emplace_back([=](Call& call) { DropAxis(call, axis); });
  for (size_t axis = shape.size(); axis-- > 0;) {
    const int64_t from = shape[shape.size() - 1 - axis];
    std::vector<int64_t> extents = {1, 2};
    for (int64_t less = from / 2; less > 0; less /= 2) extents.push_back(from - less);
    for (const int64_t to : extents) {
      if (to < from || (from == 0 && to == 1)) edits.emplace_back([=](Call& call) { SetExtent(call, axis, from, to); });
    }
  }
  for (size_t axis = shape.size(); Size(original) <= kMostListedElements && axis-- > 0;) {
    const int64_t extent = shape[shape.size() - 1 - axis];
    for (const bool is_second : {true, false}) {
      if (extent > 1)
        edits.emplace_back([=](Call& call) {
          if (Size(call) <= kMostListedElements) KeepHalf(call, axis, extent, is_second);
        });
    }
  }
  if (!broadcasts) return;
  edits.emplace_back([](Call& call) {
    for (Tensor* input : InputsOf(call)) {
      if (call.Output() != nullptr && input != call.Output() && IsDense(*input))
        *input = {.dtype = input->dtype, .shape = call.Output()->shape, .data = input->data};
    }
  });
}

void GiveInputsOneDType(Call& call) {
  const std::vector<Tensor*> inputs = DataInputsOf(call);
  for (Tensor* input : inputs) {
    if (input->dtype != inputs[0]->dtype) Retype(*input, inputs[0]->dtype);
  }
}

void RetypeTensors(Call& call, DType from, DType to) {
  for (const size_t position : call.prototype().tensors()) {
    Tensor* tensor = call.TensorAt(position);
    if (tensor != nullptr && tensor->dtype == from && ParameterAt(call, position).role == Parameter::Role::kData)
      Retype(*tensor, to);
  }
  if (DTypeAttribute(call) == from) SetDTypeAttribute(call, to);
}

// A fault in many dtypes ends in the first of them, and so becomes one finding.
void AddDTypeEdits(const Call& original, std::vector<CallEdit>& edits) {
  const auto rank = [](DType dtype) {
    return Info(dtype).dtype == dtype ? &Info(dtype) - NamedDTypes().data() : std::ssize(NamedDTypes());
  };
  const DType input = LeadingDType(original);
  if (InputsOf(original).size() > 1) edits.emplace_back(GiveInputsOneDType);
  const bool has_both = !original.in_place && original.Input() != nullptr && original.Output() != nullptr;
  for (const DTypeInfo& type : NamedDTypes().first(rank(input))) {
    edits.emplace_back([=](Call& call) { RetypeTensors(call, input, type.dtype); });
    if (!has_both || original.Output()->dtype != input) continue;
    edits.emplace_back([=](Call& call) {
      for (Tensor* tensor : InputsOf(call)) {
        if (tensor->dtype == input) Retype(*tensor, type.dtype);
      }
    });
  }
  for (size_t number = 1; number < InputsOf(original).size(); ++number) {
    for (const DTypeInfo& type : NamedDTypes().first(rank(InputsOf(original)[number]->dtype))) {
      if (InputsOf(original)[number]->dtype == input) break;
      edits.emplace_back([=, op = original.op](Call& call) {
        if (number < InputsOf(call).size() && call.op == op) Retype(*InputsOf(call)[number], type.dtype);
      });
    }
  }
  if (!has_both || original.Output()->dtype == input) return;
  edits.emplace_back([](Call& call) {
    if (call.Input() != nullptr && call.Output() != nullptr) call.Output()->dtype = call.Input()->dtype;
  });
}

std::vector<CallEdit> CallEdits(const Call& original) {
  std::vector<CallEdit> edits;
  AddFeatureEdits(original, edits);
  AddShapeEdits(original, edits);
  AddDTypeEdits(original, edits);
  return edits;
}

// A race is met by being given many chances, so concurrent steps keep theirs.
void AddLoopEdits(const Case& test_case, std::vector<Edit>& edits) {
  if (HasConcurrentSteps(test_case) || CallCount(test_case) == std::ssize(test_case.steps)) return;
  for (const int64_t divisor : {1, 2, 4, 16}) {
    edits.emplace_back([=](Case& changed) {
      for (Call& call : changed.steps)
        call.protocol.times = std::max<int64_t>(call.protocol.times - call.protocol.times / divisor, 1);
    });
  }
}

Edit OnlyStep(int step) {
  return [=](Case& changed) {
    EraseSteps(changed, step + 1, static_cast<int>(changed.steps.size()) - step - 1);
    EraseSteps(changed, 0, step);
  };
}

void AddStepRemovals(size_t steps, std::vector<Edit>& edits) {
  for (auto length = static_cast<int>(steps / 2); length > 0 && edits.size() < 64; length /= 2) {
    for (int first = 0; first + length <= static_cast<int>(steps); first += length) {
      edits.emplace_back([=](Case& test_case) { EraseSteps(test_case, first, length); });
    }
  }
}

void AddScriptEdits(const std::vector<Action>& script, std::vector<Edit>& edits) {
  for (int64_t length = std::ssize(script); length > 0; length /= 2) {
    for (int64_t first = 0; first + length <= std::ssize(script); first += length) {
      edits.emplace_back([=](Case& test_case) {
        test_case.script.erase(test_case.script.begin() + first, test_case.script.begin() + first + length);
      });
    }
  }
  for (size_t i = 0; i < script.size(); ++i) {
    if (script[i].verb == Verb::kPlanRepeatable)
      edits.emplace_back([=](Case& test_case) { test_case.script[i].verb = Verb::kPlan; });
  }
}

}  // namespace

std::vector<Edit> Simplifications(const Case& test_case, int step, const std::vector<Literal>& wrong_inputs) {
  const std::vector<Call>& steps = test_case.steps;
  std::vector<Edit> edits;
  edits.push_back(OnlyStep(step));
  AddStepRemovals(steps.size(), edits);
  AddScriptEdits(test_case.script, edits);
  AddLoopEdits(test_case, edits);

  const auto on_step = [&](size_t index, const CallEdit& edit) {
    edits.emplace_back([=](Case& changed) { edit(changed.steps[index]); });
  };
  if (!wrong_inputs.empty()) {
    on_step(step, [=](Call& call) { call = OnOneElement(call, wrong_inputs); });
    on_step(step, [=](Call& call) { SetData(call, wrong_inputs); });
  }

  // Steps that are compared with each other must change together.
  for (const CallEdit& edit : CallEdits(steps[step])) {
    edits.emplace_back([=](Case& changed) { std::ranges::for_each(changed.steps, edit); });
  }
  if (steps.size() > kFewSteps) return edits;
  for (size_t index = 0; index < steps.size(); ++index) {
    for (const Call& plainer : steps[index].op->cases().PlainerAttributes(steps[index])) {
      on_step(index, [=](Call& call) { call = plainer; });
    }
    if (steps.size() == 1) continue;
    std::vector<CallEdit> features;
    AddFeatureEdits(steps[index], features);
    for (const CallEdit& edit : features) on_step(index, edit);
  }
  return edits;
}

Call OnOneElement(Call call, const std::vector<Literal>& elements) {
  LeaveInPlaceForm(call);
  call.protocol = {};
  call.golden.reset();
  ForEachTensor(call, [](Tensor& tensor) { tensor = {tensor.dtype, {1}}; });
  SetData(call, elements);
  return call;
}

std::optional<Case> WithoutFeature(const Case& test_case, int step, const Rule& feature) {
  std::vector<CallEdit> call_edits = {[](Call& call) { call.protocol.times = 1; }, MoveViewToOutput};
  AddProtocolEdits(call_edits);
  call_edits.insert(
      call_edits.end(),
      {
          [](Call& call) {
            for (Tensor* input : InputsOf(call)) MakeDense(*input);
          },
          [](Call& call) {
            for (Tensor* output : OutputsOf(call)) MakeDense(*output);
          },
          [](Call& call) { ForEachTensor(call, [](Tensor& tensor) { tensor.offset = 0, tensor.storage.reset(); }); },
          [](Call& call) { ForEachTensor(call, NarrowSpan); },
          GiveInputsOneDType,
      });
  std::vector<Edit> edits = {[](Case& changed) { changed.script.clear(); }};
  for (const CallEdit& edit : call_edits)
    edits.emplace_back([=](Case& changed) { std::ranges::for_each(changed.steps, edit); });
  edits.push_back(OnlyStep(step));
  for (const Edit& edit : edits) {
    const std::optional<Case> edited = Edited(test_case, edit);
    if (edited && !Contains(Features(*edited, edited->steps.size() > 1 ? step : 0), &feature)) return edited;
  }
  return std::nullopt;
}

void ChangeDType(Call& call, DType dtype) {
  const DType from = LeadingDType(call);
  RetypeTensors(call, from, dtype);
  for (const size_t position : call.prototype().attributes()) {
    auto* scalar = std::get_if<Scalar>(&call.arguments[position]);
    if (scalar != nullptr && ParameterAt(call, position).IsPointer() &&
        (scalar->dtype == from || !Info(dtype).IsFloating()))
      *scalar = Scalar::Of(dtype, scalar->Value());
  }
}

std::optional<Case> Edited(const Case& test_case, const Edit& edit) {
  Case changed = test_case;
  edit(changed);
  if (changed == test_case) return std::nullopt;
  for (Call& call : changed.steps) {
    call.golden.reset();
    call.expected.clear();
  }
  EraseUnusedBuffers(changed);
  return changed;
}

}  // namespace opconform::harness
