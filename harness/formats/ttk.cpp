// TTK CSV: a case to a row, in aclnn mode (the arguments of an API call) or kernel mode (those of a kernel).
#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>

#include "harness/base/suggestions.h"
#include "harness/base/text.h"
#include "harness/formats/case_file.h"
#include "harness/formats/python_literal.h"
#include "harness/formats/tensor_file.h"
#include "harness/formats/ttk_kernels.h"
#include "harness/formats/vendor.h"

namespace opconform::harness {
namespace {

using Kind = Node::Kind;
using Columns = std::map<std::string, size_t>;  // by folded name

constexpr double kTtkBound = 2;

// The cells of one row. It remembers which were asked for, so that the rest can be listed as ignored.
class Cells {
 public:
  Cells(const Row& row, const Columns& columns, const std::string& file)
      : row_(row), columns_(columns), file_(file), place_{.line = row.line}, asked_(row.cells.size()) {}

  std::string Text(std::string_view column) {
    const auto found = columns_.find(Fold(column));
    if (found == columns_.end() || found->second >= row_.cells.size()) return "";
    asked_[found->second] = true;
    return row_.cells[found->second];
  }

  // Absent if the cell says nothing.
  std::optional<Field> Find(std::string_view column) {
    const std::string text = Text(column);
    if (text.empty()) return std::nullopt;
    const Field field(nodes_.emplace_back(ParsePythonLiteral(text, file_, row_.line, column)), file_,
                      std::string(column));
    return field.IsEmpty() ? std::nullopt : std::optional(field);
  }

  // Also takes a bare path, which is no Python.
  std::optional<Field> FindPaths(std::string_view column) {
    const std::string text = Text(column);
    if (text.empty() || Fold(text) == "none" || std::string_view("(['\"").find(text[0]) != std::string_view::npos)
      return Find(column);
    return Field(nodes_.emplace_back(Node{.kind = Kind::kText, .line = row_.line, .text = text}), file_,
                 std::string(column));
  }

  Field Get(std::string_view column) {
    std::optional<Field> field = Find(column);
    if (!field) Place(column).Fail(columns_.contains(Fold(column)) ? "the cell is empty" : "the column is missing");
    return *std::move(field);
  }

  Field Place(std::string_view column = "") const { return {place_, file_, std::string(column)}; }

  bool WasIgnored(size_t index) const {
    const std::string& cell = row_.cells[index];
    return !asked_[index] && !cell.empty() && cell != "()";
  }

 private:
  const Row& row_;
  const Columns& columns_;
  const std::string& file_;
  Node place_;
  std::vector<bool> asked_;
  std::deque<Node> nodes_;
};

// The tuples of a cell that has one for each tensor. A flat tuple is the only one.
std::vector<Field> Tuples(const Field& cell) {
  const std::vector<Field> items = cell.Items();
  const bool nested = std::ranges::any_of(items, [](const Field& item) { return item.Is(Kind::kList); }) ||
                      std::ranges::all_of(items, [](const Field& item) { return item.Is(Kind::kNull); });
  return nested ? items : std::vector{cell};
}

std::optional<Field> At(const std::vector<Field>& items, size_t index) {
  return index < items.size() && !items[index].IsEmpty() ? std::optional(items[index]) : std::nullopt;
}

// Where a tensor's entry lies in a cell. That of a list holds one for each member, or one for all.
struct Slot {
  size_t position;
  size_t index;
  std::optional<size_t> member;
};

// Those of the tensors of which `is_counted` holds.
std::vector<Slot> SlotsOf(const Call& call, bool (Parameter::*is_counted)() const) {
  std::vector<Slot> slots;
  size_t count = 0;
  for (size_t position = 0; position < call.arguments.size(); ++position) {
    const Parameter& parameter = ParameterAt(call, position);
    if (!(parameter.*is_counted)()) continue;
    count += parameter.member.value_or(0) == 0 ? 1 : 0;
    slots.push_back({position, count - 1, parameter.member});
  }
  return slots;
}

bool IsNested(const Field& entry) {
  return std::ranges::any_of(entry.Items(), [](const Field& item) { return item.Is(Kind::kList); });
}

std::optional<Field> TupleAt(const std::optional<Field>& cell, const Slot& slot) {
  std::optional<Field> tuple = cell ? At(Tuples(*cell), slot.index) : std::nullopt;
  if (!tuple || !slot.member || !IsNested(*tuple)) return tuple;
  return At(tuple->Items(), tuple->Items().size() == 1 ? 0 : *slot.member);
}

// A single dtype or format stands for every tensor.
Field NameAt(const Field& cell, const Slot& slot) {
  const std::vector<Field> names = cell.Items();
  if (names.size() != 1 && slot.index >= names.size()) cell.Expected("one entry, or one for each tensor");
  const Field& name = names[names.size() == 1 ? 0 : slot.index];
  return slot.member ? NameAt(name, {slot.position, *slot.member}) : name;
}

Field ShapeAt(const Field& shapes, const Slot& slot) {
  if (slot.index >= Tuples(shapes).size()) shapes.Expected("a shape for each tensor");
  Field shape = Tuples(shapes)[slot.index];
  if (!slot.member) return shape;
  if (!IsNested(shape) || *slot.member >= shape.Items().size()) shape.Expected("a shape for each tensor of the list");
  return shape.Items()[*slot.member];
}

size_t ListLength(const Field& shapes) {
  const std::vector<Field> entries = Tuples(shapes);
  const auto list = std::ranges::find_if(entries, IsNested);
  return list == entries.end() ? kUsualListLength : list->Items().size();
}

// (low, high, extra...), where None is the default end.
Range ReadRange(const std::optional<Field>& field) {
  if (!field) return {-kTtkBound, kTtkBound};
  const std::vector<Field> values = field->Items();
  if (values.size() == 1) return ConstantRange(values[0]);
  Range range{values[0].Is(Kind::kNull) ? -kTtkBound : values[0].Number(),
              values[1].Is(Kind::kNull) ? kTtkBound : values[1].Number()};
  for (size_t i = 2; i < values.size(); ++i) range.extras.push_back(values[i].Number());
  return Ordered(std::move(range), *field);
}

class RowReader {
 public:
  RowReader(Cells& cells, const Operator& op, std::string_view name)
      : cells_(cells), op_(op), draws_(name), attributes_(cells.Find("attributes")) {}

  Call ReadApiCall(std::string_view api_name) {
    const Field shapes = cells_.Get("tensor_view_shapes");
    Call call = EmptyCall(op_, api_name, ListLength(shapes));
    const std::vector<Slot> slots = SlotsOf(call, &Parameter::IsTensor);
    if (const size_t count = slots.back().index + 1; Tuples(shapes).size() != count) {
      shapes.Fail(count == 1 ? "expected one shape, as in ((2, 3),)"
                             : fmt::format("expected the shapes of {} tensors, as in ((2, 3), (2, 3))", count));
    }
    for (const Slot& slot : slots) call.arguments[slot.position] = ReadView(ShapeAt(shapes, slot), slot);
    ReadData(call, "manual_tensor_binaries");
    return WithAttributes(std::move(call), ReadAttributes());
  }

  Call ReadKernelCall(std::string_view kernel) {
    Call call = EmptyCall(op_, "", ListLength(cells_.Get("input_shapes")));
    const std::vector<Slot> inputs = SlotsOf(call, &Parameter::IsRead);
    CheckKernelInputs(inputs.back().index + 1);
    for (const Slot& slot : inputs) call.arguments[slot.position] = ReadKernelTensor("input", slot, call);
    ReadData(call, "manual_input_binaries");
    for (const Slot& slot : SlotsOf(call, &Parameter::IsWritten)) {
      if (call.TensorAt(slot.position) == nullptr)
        call.arguments[slot.position] = ReadKernelTensor("output", slot, call);
    }
    SetKernelAttributes(call, kernel, attributes_, cells_.Place("attributes"));
    if (!HasDerivedOutputShape() && !op_.signature().names_axes) return call;
    // The vendor's rows are loose about these shapes: a loss has (1,), and SwiGlu its input's.
    const Call derived = WithDerivedOutputs(call, cells_.Place());
    for (const size_t position : call.prototype().outputs())
      call.TensorAt(position)->shape = derived.TensorAt(position)->shape;
    return call;
  }

 private:
  std::optional<Field> FindAttribute(std::string_view name) const {
    return attributes_ ? attributes_->Find(name) : std::nullopt;
  }

  Field GetAttribute(std::string_view name) const {
    if (!attributes_) cells_.Place("attributes").Fail(fmt::format("'{}' is missing", name));
    return attributes_->Get(name);
  }

  // A misspelt name would otherwise leave the parameter to chance.
  void CheckAttributeNames() const {
    if (!attributes_) return;
    std::vector<std::string_view> names;
    for (const Parameter& parameter : op_.prototype().parameters()) {
      if (!parameter.IsWritten()) names.emplace_back(parameter.name);
    }
    for (const Field& member : attributes_->Members()) {
      if (std::ranges::count(names, Fold(member.key()), Fold) == 0)
        member.Fail(op_.name() + " has no such parameter" + SuggestOneOf(member.key(), names));
    }
  }

  Argument ReadView(const Field& shape, const Slot& slot) {
    if (shape.Is(Kind::kNull)) return {};
    Tensor tensor{.dtype = ReadDType(NameAt(cells_.Get("tensor_dtypes"), slot)), .shape = ReadShape(shape)};
    if (const auto formats = cells_.Find("tensor_formats")) tensor.format = ReadFormat(NameAt(*formats, slot));
    if (const auto storage = TupleAt(cells_.Find("tensor_storage_shapes"), slot)) tensor.storage = ReadShape(*storage);
    if (const auto strides = TupleAt(cells_.Find("tensor_view_strides"), slot)) {
      tensor.strides = strides->Integers();
      if (tensor.strides->size() != tensor.shape.size()) strides->Expected("one stride for each axis");
    }
    if (const auto offsets = cells_.Find("tensor_view_offsets")) {
      if (const auto offset = At(offsets->Items(), slot.index))
        tensor.offset = NameAt(*offset, {0, slot.member.value_or(0)}).Integer();
    }
    return tensor;
  }

  // The column may name a file for each input, or a single one without quotes.
  void ReadData(Call& call, std::string_view files_column) {
    const std::optional<Field> files = cells_.FindPaths(files_column);
    for (const Slot& slot : SlotsOf(call, &Parameter::IsRead)) {
      Tensor* input = call.TensorAt(slot.position);
      if (input == nullptr) continue;
      std::optional<Field> file = files ? At(files->Items(), slot.index) : std::nullopt;
      if (file && slot.member) file = At(file->Items(), *slot.member);
      if (file && !HasTensorFile(*file))
        throw Unsupported{fmt::format("{} names a file that is not there", files_column)};
      input->data =
          file ? ReadTensorFile(*file, *input) : ReadData(*input, ParameterAt(call, slot.position).name, slot);
    }
  }

  Data ReadData(const Tensor& tensor, std::string_view name, const Slot& slot) {
    if (const std::optional<Field> fixed = FindAttribute(name); fixed && !fixed->IsEmpty()) {
      std::vector<double> values;
      for (const Field& value : fixed->Items()) {
        values.push_back(value.Number());
        if (Info(tensor.dtype).Parts() == 2) values.push_back(0);
      }
      return LiteralOf(tensor.dtype, values);
    }
    return DrawData(ReadRange(TupleAt(cells_.Find("input_data_ranges"), slot)), tensor, draws_);
  }

  Attributes ReadAttributes() {
    CheckAttributeNames();
    Attributes attributes;
    for (const size_t position : op_.prototype().attributes())
      attributes.push_back(ReadAttribute(op_.prototype().parameters()[position]));
    return attributes;
  }

  Argument ReadAttribute(const Parameter& parameter) {
    if (parameter.kind == Parameter::Kind::kIntArray) return ReadArray(GetAttribute(parameter.name), parameter);
    if (!parameter.IsPointer()) return ReadValue(GetAttribute(parameter.name), parameter);
    const size_t index = scalars_read_++;
    const std::optional<Field> dtypes = cells_.Find("scalar_dtypes");
    const std::optional<Field> dtype = dtypes ? At(dtypes->Items(), index) : std::nullopt;
    const std::optional<Field> fixed = FindAttribute(parameter.name);
    const Range range =
        fixed ? ConstantRange(*fixed) : ReadRange(TupleAt(cells_.Find("scalar_data_ranges"), {0, index}));
    return DrawScalar(range, dtype ? ReadDType(*dtype) : DType::kFloat, draws_, cells_.Place("scalar_data_ranges"));
  }

  bool HasDerivedOutputShape() {
    const std::vector<Field> shape = Tuples(cells_.Get("output_shapes")).front().Items();
    return shape.size() == 1 && shape[0].Is(Kind::kText) &&
           Contains(std::array{"elewise", "reduce"}, Fold(shape[0].Text()));
  }

  // Inputs beyond the operator's must be left out, or be the one that holds the axes. Beside optional tensors, nothing
  // says which they are.
  void CheckKernelInputs(size_t count) {
    // A source folder's further inputs are given by value, among the attributes.
    if (op_.signature().infers_outputs && Tuples(cells_.Get("input_shapes")).size() > count) return;
    const std::vector<Parameter>& parameters = op_.signature().parameters;
    const bool may_have_more = std::ranges::none_of(parameters, &Parameter::is_optional);
    std::vector<Field> shapes = Tuples(cells_.Get("input_shapes"));
    while (may_have_more && shapes.size() > count && shapes.back().Is(Kind::kNull)) shapes.pop_back();
    const bool may_be_axes = may_have_more && shapes.back().Items().size() <= 1 &&
                             std::ranges::count(parameters, Parameter::Role::kShape, &Parameter::role) > 0;
    if (!op_.signature().description.empty() && shapes.size() != count && (shapes.size() != count + 1 || !may_be_axes))
      throw Unsupported{"cases of a kernel that takes other tensors than the operator does"};
  }

  Argument ReadKernelTensor(const std::string& side, const Slot& slot, const Call& call) {
    const bool is_derived = side == "output" && HasDerivedOutputShape();
    const std::optional<Field> shape =
        is_derived ? std::nullopt : std::optional(ShapeAt(cells_.Get(side + "_shapes"), slot));
    if (shape && shape->Is(Kind::kNull) && ParameterAt(call, slot.position).is_optional) return {};
    const std::optional<Field> formats = cells_.Find(side + "_formats");
    // To a kernel, these only name the axes. The call is made in ND, which is all that the pages list.
    constexpr std::array kPlainFormats = {"nd", "nchw", "nhwc", "hwcn", "ndhwc", "ncdhw", "nc", "ncl"};
    if (formats && !Contains(kPlainFormats, Fold(NameAt(*formats, slot).Text())))
      throw Unsupported{"kernel cases in a blocked format, such as NC1HWC0"};
    return Tensor{.dtype = ReadDType(NameAt(cells_.Get(side + "_dtypes"), slot)),
                  .shape = shape ? ReadShape(*shape) : Shape()};
  }

  Cells& cells_;
  const Operator& op_;
  CaseRandom draws_;
  std::optional<Field> attributes_;
  size_t scalars_read_ = 0;
};

Columns ColumnsOf(const Row& header, const std::string& file) {
  Columns columns;
  for (size_t i = 0; i < header.cells.size(); ++i) {
    const std::string name = Fold(header.cells[i]);
    if (!name.empty() && !columns.emplace(name, i).second) FailAt(file, header.line, header.cells[i], "given twice");
  }
  return columns;
}

// Returns whether the row became a case.
bool ImportRow(Cells& cells, bool api_mode, const std::string& name, const Catalogue& catalogue, Importer& importer) {
  const std::string callee = cells.Text(api_mode ? "api_name" : "op_name");
  const std::string folded = Fold(callee);
  const Operator* op = api_mode ? catalogue.Find(folded) : OperatorOfKernel(folded, catalogue);
  // The base of the log kernel is e by default.
  if (folded == "log" && catalogue.Find(folded) != nullptr && !cells.Find("attributes")) op = catalogue.Find(folded);
  return importer.Try(name, [&](SkippedCase& entry) {
    const std::optional<Field> enabled = cells.Find("is_enabled");
    entry.is_disabled = enabled && !enabled->Bool();
    if (entry.is_disabled) throw Unsupported{"is_enabled is false"};
    entry.op = importer.NameOfKnown(op, callee, catalogue);
    RowReader reader(cells, *op, name);
    importer.Add(name, api_mode ? reader.ReadApiCall(callee) : reader.ReadKernelCall(folded), cells.Place());
  });
}

}  // namespace

ImportedCases ImportTtk(CsvReader& table, const std::string& file, const Catalogue& catalogue) {
  const std::vector<std::string>& header = table.header().cells;
  const Columns columns = ColumnsOf(table.header(), file);
  Importer importer(file);
  size_t position = 0;
  size_t usual_width = table.header().width;
  while (const std::optional<Row> row = table.Next()) {
    Cells cells(*row, columns, file);
    // Cells that have slipped could hide the operator's name, so any cell that has it makes the row matter.
    const auto is_ours = [&](const std::string& cell) { return OperatorOfKernel(Fold(cell), catalogue) != nullptr; };
    const bool matters = std::ranges::any_of(row->cells, is_ours);
    if (matters && row->cells.size() > header.size()) {
      cells.Place().Fail(fmt::format("{} cells under a header of {}; a cell that holds the separator needs quotes",
                                     row->cells.size(), header.size()));
    }
    // A last row may be as short as the others. A lone row of ours and a closing remark have nothing to go by.
    const bool is_remark = row->width == 1 && row->cells[0].find(' ') != std::string::npos;
    if (!row->ends_in_line_break && row->width < usual_width && !is_remark && (position > 0 || !matters)) {
      cells.Place().Fail(fmt::format(
          "the file seems cut off: its last row has {} of {} cells and no line break; if it is whole, add one",
          row->width, usual_width));
    }
    if (row->width > 1) usual_width = std::min(usual_width, row->width);
    const bool api_mode = !cells.Text("api_name").empty();
    if (!matters && std::ranges::count(row->cells, "") + 1 == std::ssize(row->cells)) {
      importer.Ignore("rows with a single cell");
      continue;
    }
    if (!api_mode && cells.Text("op_name").empty()) {
      cells.Place(columns.contains("apiname") ? "api_name" : "op_name").Fail("the cell is empty");
    }
    ++position;
    std::string name = cells.Text("testcase_name");
    if (name.empty()) name = fmt::format("row {}", position);
    if (!ImportRow(cells, api_mode, name, catalogue, importer)) continue;
    for (size_t i = 0; i < row->cells.size(); ++i) {
      if (cells.WasIgnored(i) && !header[i].empty()) importer.Ignore(header[i]);
    }
  }
  return std::move(importer).Finish();
}

}  // namespace opconform::harness
