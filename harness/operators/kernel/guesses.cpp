#include "harness/operators/kernel/guesses.h"

#include <algorithm>

#include "harness/base/text.h"
#include "harness/operators/kernel/name_match.h"

namespace opconform::harness {
namespace {

Shape Without(Shape shape, size_t axis) {
  shape.erase(shape.begin() + static_cast<int>(axis));
  return shape;
}

Shape WithExtent(Shape shape, size_t axis, int64_t extent) {
  shape[axis] = extent;
  return shape;
}

// Of a tensor, or of every member of a list.
void SetShapeAt(Call& call, size_t position, const Shape& shape) {
  for (const size_t other : call.prototype().tensors()) {
    if (ParameterAt(call, other).declared == ParameterAt(call, position).declared) call.TensorAt(other)->shape = shape;
  }
}

}  // namespace

// The numbers stay small, so that a wrong guess cannot ask for too much memory.
IntArray GuessList(Shape shape, uint64_t variant) {
  for (int64_t& extent : shape) extent = std::min<int64_t>(extent, 5);
  const std::array<IntArray, kListGuesses> guesses = {
      IntArray{0}, {1, 1}, {-1}, IntArray(shape.size(), 1), IntArray(2 * shape.size(), 1), shape};
  return guesses[variant % kListGuesses];
}

std::vector<Shape> RelativesOf(const Shape& shape) {
  if (shape.empty()) return {{1}};
  const size_t last = shape.size() - 1;
  const int64_t width = shape[last];
  const int64_t rows = Count(Without(shape, last));
  std::vector<Shape> all = {{width},
                            {1},
                            WithExtent(shape, last, 1),
                            {shape[std::min<size_t>(1, last)]},
                            {rows},
                            {rows, 1},
                            {1, width},
                            {Count(shape)},
                            WithExtent(Shape(shape.size(), 1), last, width),
                            WithExtent(shape, last, 2 * width),
                            WithExtent(shape, last, (width + 1) / 2),
                            {(width + 1) / 2},
                            {width, width}};
  for (size_t axis = 0; axis <= last; ++axis) {
    const auto split = shape.begin() + static_cast<int>(axis);
    all.insert(all.end(), {{shape[axis]},
                           Without(shape, axis),
                           WithExtent(shape, axis, 1),
                           {shape.begin(), split},
                           {split, shape.end()}});
  }
  std::vector<Shape> distinct;
  for (const Shape& relative : all) {
    if (!relative.empty() && !Contains(distinct, relative)) distinct.push_back(relative);
  }
  return distinct;
}

Call WithListLength(const Call& call, size_t length) {
  Call other{call.op};
  for (size_t position = 0; position < call.arguments.size(); ++position) {
    if (ParameterAt(call, position).member) continue;
    const auto* list = std::get_if<TensorList>(&call.arguments[position]);
    other.arguments.push_back(list != nullptr ? TensorList{length} : call.arguments[position]);
    for (size_t member = 0; list != nullptr && member < length; ++member)
      other.arguments.push_back(call.arguments[position + 1 + member % list->size]);
  }
  return other;
}

Call WithAscendingIndices(Call call) {
  for (const size_t position : call.prototype().inputs()) {
    Data& data = call.TensorAt(position)->data;
    if (MayBeIndex(call, position) && std::holds_alternative<Uniform>(data)) data = BitRange{0, 1};
  }
  return call;
}

std::vector<Call> FirstGuesses(const Operator& op, DType dtype, const Shape& shape, size_t most) {
  std::vector<Shape> relatives = RelativesOf(shape);
  relatives.resize(std::min(relatives.size(), most));
  if (std::ranges::any_of(op.signature().parameters, &Parameter::is_list))
    relatives.insert(relatives.begin(), {{1}, {kUsualListLength}});
  std::vector<Call> calls;
  for (const bool with_optional : {true, false}) {
    Call plain = Sample(op, dtype, shape, 0);
    for (const size_t position : plain.prototype().inputs())
      plain.TensorAt(position)->data = UsualData(plain.TensorAt(position)->dtype, position);
    for (size_t position = 0; position < plain.arguments.size() && !with_optional; ++position) {
      if (ParameterAt(plain, position).IsRead() && ParameterAt(plain, position).is_optional)
        plain.arguments[position] = {};
    }
    Prototype::Positions operands = plain.prototype().inputs();
    std::erase_if(operands, [&](size_t position) { return ParameterAt(plain, position).member.has_value(); });
    // A kernel runs clean on an input that is too large, but not on one that is too small, so small ones come first.
    for (size_t whole = operands.size() == plain.prototype().inputs().size() ? 1 : 0; whole < operands.size();
         ++whole) {
      for (const Shape& relative : relatives) {
        Call& call = calls.emplace_back(plain);
        for (const size_t position : std::span(operands).subspan(whole)) call.TensorAt(position)->shape = relative;
      }
    }
    for (uint64_t variant = 0; variant < kListGuesses; ++variant) {
      const Call call = WithAttributes(plain, AttributesOf(Sample(op, dtype, shape, variant)));
      if (!Contains(calls, call)) calls.push_back(call);
    }
  }
  return calls;
}

int64_t CallMutator::AnyNumber(Call& call) {
  constexpr std::array<int64_t, 16> kCommon = {1, 1, 2, 2, 3, 4, 4, 5, 6, 8, 16, 32, 64, 128, 256, 1024};
  const int64_t present = std::clamp<int64_t>(*OneOf(NumbersOf(call)).value, 1, 1 << 12);
  return OneOf(std::array{present, present, present, present + 1, OneOf(kCommon), OneOf(kCommon)});
}

Shape CallMutator::AnyShape(Call& call, const Shape& own) {
  Shape other = Below(2) == 0 ? call.Input()->shape : OneOf(TensorsOf(call))->shape;
  Shape shape = Below(2) == 0 ? own : other;
  if (shape.empty()) return {1};
  const size_t axis = Below(shape.size());
  switch (Below(8)) {
    case 0:
      return other;
    case 1:
      return WithExtent(shape, axis, AnyNumber(call));
    case 2: {
      const int64_t extent = AnyNumber(call);
      shape.insert(shape.begin() + static_cast<int>(Below(shape.size() + 1)), extent);
      return shape;
    }
    case 3:
      return Below(2) == 0 ? Shape{AnyNumber(call)} : Shape{AnyNumber(call), AnyNumber(call)};
    default:
      return OneOf(RelativesOf(shape));
  }
}

// The same throughout, all different, or the starts or ends of stretches of one length.
Data CallMutator::AnyIndices(Call& call) {
  const auto number = static_cast<uint64_t>(AnyNumber(call));
  return OneOf(std::array<Data, 7>{Literal{{0}}, Literal{{1}}, Literal{{number}}, BitRange{0, 1}, BitRange{0, 1},
                                   BitRange{0, number}, BitRange{number, number}});
}

void CallMutator::MutateTensor(Call& call, size_t position) {
  Tensor* tensor = call.TensorAt(position);
  if (tensor == nullptr) {
    const DType dtype = definition_.TupleFor(call)->at(ColumnOf(call, position));
    call.arguments[position] =
        Tensor{.dtype = dtype, .shape = AnyShape(call, call.Input()->shape), .data = UsualData(dtype, position)};
  } else if (ParameterAt(call, position).is_optional && Below(3) == 0) {
    call.arguments[position] = {};
  } else if (MayBeIndex(call, position) && Below(2) == 0) {
    tensor->data = AnyIndices(call);
  } else {
    const Shape from = tensor->shape;
    const Shape to = AnyShape(call, from);
    SetShapeAt(call, position, to);
    // Those that had its shape may have to keep it: the next one, all later ones, or all.
    const uint64_t reach = Below(6);
    for (const size_t other : call.prototype().tensors()) {
      if (call.TensorAt(other)->shape == from &&
          ((reach == 0 && other == position + 1) || (reach == 1 && other > position) || reach == 2))
        SetShapeAt(call, other, to);
    }
  }
}

void CallMutator::MutateAttribute(Call& call, size_t position) {
  const Parameter& parameter = ParameterAt(call, position);
  Argument& argument = call.arguments[position];
  const int64_t number = Below(2) == 0 ? AnyNumber(call) : static_cast<int64_t>(Below(4)) - 1;
  auto* array = std::get_if<IntArray>(&argument);
  if (parameter.is_optional && Below(3) == 0) {
    argument = {};
  } else if (parameter.dtype == DType::kString) {
    const std::string word = words_.empty() ? "" : OneOf(words_);
    argument = IntArray(word.begin(), word.end());
  } else if (parameter.kind != Parameter::Kind::kIntArray) {
    const auto dtype = static_cast<int64_t>(OneOf(OutputsOf(call))->dtype);
    const int64_t value = parameter.dtype == DType::kBool ? number & 1 : Below(8) == 0 ? dtype : number;
    argument = Scalar::Of(parameter.dtype, static_cast<double>(value));
  } else if (array != nullptr && !array->empty() && Below(2) == 0) {
    (*array)[Below(array->size())] = number;
  } else {
    const Shape shape = OneOf(TensorsOf(call))->shape;
    argument = OneOf(std::array{IntArray(1 + Below(6), number), IntArray(shape.size(), number), shape,
                                RowMajorStrides(shape), GuessList(shape, Below(kListGuesses))});
  }
}

Call CallMutator::Mutated(Call call, const std::string& complaint) {
  const std::string said = LettersAndDigits(complaint);
  for (uint64_t changes = OneOf(std::array{1, 1, 1, 2, 2, 3}); changes > 0; --changes) {
    std::vector<size_t> positions;
    std::vector<size_t> named;
    for (size_t position = 0; position < call.arguments.size(); ++position) {
      const Parameter& parameter = ParameterAt(call, position);
      const bool is_inferred = parameter.kind == Parameter::Kind::kOutput && definition_.infers_shapes;
      const bool is_real = !parameter.IsTensor() && !parameter.IsPointer() && Info(parameter.dtype).IsFloating();
      const std::string name = LettersAndDigits(call.op->signature().parameters[parameter.declared].name);
      const bool is_named = name.size() > 1 && said.find(name) != std::string::npos;
      if (parameter.kind == Parameter::Kind::kList || parameter.member.value_or(0) > 0 ||
          (is_inferred && !parameter.is_optional) || (is_real && !is_named && Below(4) > 0))
        continue;
      positions.push_back(position);
      if (is_named) named.push_back(position);
    }
    if (Below(8) == 0) {
      // One length, wherever it occurs.
      const int64_t from = *OneOf(NumbersOf(call)).value;
      const int64_t to = AnyNumber(call);
      for (const Number& number : NumbersOf(call)) *number.value = *number.value == from ? to : *number.value;
      continue;
    }
    const size_t position = OneOf(!named.empty() && Below(2) == 0 ? named : positions);
    if (ParameterAt(call, position).IsTensor()) {
      MutateTensor(call, position);
    } else {
      MutateAttribute(call, position);
    }
  }
  return call;
}

}  // namespace opconform::harness
