#include "harness/operators/elementwise/sweeps.h"

#include <algorithm>
#include <cmath>

#include "harness/base/review.h"
#include "harness/generate/special_values.h"
#include "harness/operators/described/computation.h"

namespace opconform::harness {
namespace {

// Small enough to stay in cache from the upload to the verdict.
constexpr int64_t kChunk = int64_t{1} << 20;
constexpr int64_t kAllFloats = int64_t{1} << 32;
// Four vectors of FLOAT and a tail.
constexpr int64_t kBodyAndTail = 67;
constexpr size_t kExhaustiveSettings = 4;
constexpr int kSparsest = 3;
// Of the dense sweeps and the searches, in a thinned suite.
constexpr int64_t kThinning = 16;

using Parts = std::vector<uint64_t>;

// Each value of either sign, with `reach` neighbours on each side.
void AddAround(const DTypeInfo& type, double value, int64_t reach, Parts& parts) {
  const uint64_t mask = type.Mask();
  for (const double signed_value : {value, -value}) {
    for (int64_t step = -reach; step <= reach; ++step) parts.push_back((PartBits(type, signed_value) + step) & mask);
  }
}

Parts EveryPair(const Parts& parts) {
  Parts pairs;
  for (const uint64_t real : parts) {
    for (const uint64_t imaginary : parts) pairs.insert(pairs.end(), {real, imaginary});
  }
  return pairs;
}

// Where |z| is 1 but for rounding, so that the real part of a logarithm cancels.
Parts UnitCircle(const DTypeInfo& type, int64_t count, uint64_t seed) {
  Parts parts;
  for (int64_t i = 0; i < count; ++i) {
    const uint64_t bits = SplitMix(seed, i);
    const double y =
        std::ldexp(static_cast<double>(bits >> 11) * 0x1p-53, i % 2 == 0 ? 0 : -static_cast<int>(i / 2 % 60));
    const double radius = 1 + (i % 3 == 0 ? std::ldexp(1, -static_cast<int>(bits % 40) - 3) : 0);
    std::array point = {std::sqrt(1 - y * y) * ((bits & 64) == 0 ? radius : -radius), y * radius};
    if ((bits & 128) != 0) point = {-point[1], point[0]};
    parts.insert(parts.end(), {PartBits(type, point[0]), PartBits(type, point[1])});
  }
  return parts;
}

HardInputs HardInputsOf(const OperatorDescription& description, const Call& call, size_t input) {
  return description.hard_inputs(AttributeValues(description, AttributesOf(call)), input);
}

Uniform UniformWithin(Interval interval, const DTypeInfo& type, uint64_t seed) {
  const double largest = type.IsFloating() ? oracle::MaxFinite(type.format) : 0x1p63;
  return {std::max(interval.low, -largest), std::min(interval.high, largest), seed};
}

// What an input holds while another is swept: special values, breakpoints, small integers, and numbers of usual and of
// any size. Each input has another prime period, so all their values meet.
Literal MixedValues(const HardInputs& hard, const DTypeInfo& type, size_t input, uint64_t seed) {
  const int64_t period = std::array{251, 241, 239}.at(input);
  Parts parts = LiteralOf(type, Generate(UniformWithin(hard.sweep_range, type, seed), type, 0, period)).parts;
  Parts unusual = SpecialParts(type);
  for (const double small : {2.0, 3.0, 0.5, 7.0}) AddAround(type, small, 0, unusual);
  for (size_t i = 0; i < std::min<size_t>(hard.breakpoints.size(), 8); ++i)
    AddAround(type, hard.breakpoints[SplitMix(seed, i) % hard.breakpoints.size()], 0, unusual);
  const Parts any = LiteralOf(type, Generate(RandomBits{seed}, type, 0, period)).parts;
  for (size_t i = 0; i < parts.size(); i += 4) parts[i] = unusual[i / 4 % unusual.size()];
  for (size_t i = 1; i < parts.size(); i += 4) parts[i] = any[i];
  return {parts};
}

// Gives each tensor that many elements.
void AddRow(const char* topic, Call call, int64_t count, bool both_forms, Suite& suite) {
  for (Tensor* tensor : TensorsOf(call)) tensor->shape = {count};
  if (both_forms) return suite.Add(topic, {call, InPlace(call)});
  suite.Add(topic, std::move(call));
}

// Values of several inputs that matter only together.
void AddJointValues(Call call, bool both_forms, Suite& suite) {
  constexpr int64_t kNearValues = 4096;
  const std::vector<Tensor*> inputs = InputsOf(call);
  const auto add = [&](const char* topic, int64_t count) { AddRow(topic, call, count, both_forms, suite); };
  int64_t combinations = 1;
  for (Tensor* input : inputs) {
    const DTypeInfo& type = Info(input->dtype);
    Parts values = SpecialParts(type);
    for (const double small : {2.0, 3.0}) AddAround(type, small, 0, values);
    Parts parts;
    for (const uint64_t value : values) parts.insert(parts.end(), combinations * type.Parts(), value);
    input->data = Literal{parts};
    combinations *= std::ssize(values);
  }
  add("special values together", combinations);

  const DTypeInfo& type = Info(inputs[0]->dtype);
  if (std::ranges::any_of(inputs, [&](const Tensor* input) { return input->dtype != type.dtype; })) return;
  for (const Data& data : {Data{RandomBits{suite.NextSeed()}}, Data{Uniform{-100, 100, suite.NextSeed()}}}) {
    for (Tensor* input : inputs) {
      Parts parts = LiteralOf(type, Generate(data, type, 0, kNearValues)).parts;
      for (uint64_t& part : parts) {
        const uint64_t choice = suite.NextSeed();
        const uint64_t sign = type.IsFloating() && choice % 4 == 0 ? type.format.SignBit() : 0;
        part = ((part ^ sign) + choice / 4 % 3) & type.Mask();
      }
      input->data = Literal{parts};
    }
    add("nearly equal or opposite values", kNearValues);
  }
}

// The sweeps of one input, in one pair of dtypes, under one setting of the attributes.
class Sweeper {
 public:
  // Each step of `sparsity` makes the sweeps four times sparser.
  Sweeper(const OperatorDescription& description, Call call, size_t input, int sparsity, bool both_forms, Suite& suite)
      : hard_(HardInputsOf(description, call, input)),
        call_(std::move(call)),
        input_(input),
        type_(Info(call_.Input(input)->dtype)),
        sparsity_(sparsity),
        both_forms_(both_forms),
        suite_(suite) {
    for (size_t other = 0; other < InputsOf(call_).size(); ++other) {
      if (other == input) continue;
      Tensor& tensor = *call_.Input(other);
      tensor.data = MixedValues(HardInputsOf(description, call_, other), Info(tensor.dtype), other, suite.NextSeed());
    }
  }

  void Run() {
    if (suite_.IsBrief() && sparsity_ > 1) {
      Add("all magnitudes", RandomBits{suite_.NextSeed()}, 512);
      return AddUniform("where the function changes most", hard_.sweep_range, 512);
    }
    if (type_.Size() <= 2) {
      const int64_t values = type_.kind == NumberKind::kBool ? 2 : int64_t{1} << (8 * type_.Size());
      const bool meets_each_other_value = type_.Size() == 1 && InputsOf(call_).size() > 1 && sparsity_ < kSparsest;
      Add("every value", BitRange{}, values * (meets_each_other_value ? 251 : 1));
    } else {
      AddHardValues();
      AddSamples();
    }
    if (sparsity_ <= 1 && type_.Parts() == 1) {
      for (const uint64_t special : SpecialParts(type_))
        Add("a special value in the body and the tail", Literal{{special}}, kBodyAndTail);
    }
    if (sparsity_ <= 1 && type_.kind == NumberKind::kReal) AddVendorInputs();
    // Judging both forms doubles the cost, so the dense sweeps leave it to the sparse ones.
    both_forms_ = false;
    dense_ = true;
    const bool is_enough = suite_.IsThinned() && (sparsity_ == kSparsest || type_.Parts() == 2);
    if (type_.Size() > 2 && suite_.AtLeast(Level::kStandard) && !is_enough) AddSamples();
  }

  // Exactly on each edge, and one value to either side. The sparse sweeps would miss these.
  void AddEdges(bool both_forms) {
    Parts parts;
    for (const double breakpoint : hard_.breakpoints) AddAround(type_, breakpoint, 1, parts);
    if (parts.empty() || type_.Parts() == 2) return;
    call_.Input(input_)->data = Literal{parts};
    AddRow("on the edges", call_, std::ssize(parts), both_forms, suite_);
  }

  void AddAllFloats() { AddRange("every value", 0, 1, kAllFloats); }

 private:
  void Add(const char* name, Data data, int64_t count) {
    call_.Input(input_)->data = std::move(data);
    AddRow(name, call_, count, both_forms_, suite_);
  }

  void Add(const char* name, const Parts& parts) { Add(name, Literal{parts}, std::ssize(parts) / type_.Parts()); }

  void AddRange(const char* name, uint64_t first, uint64_t step, int64_t count) {
    const uint64_t mask = type_.Mask();
    for (int64_t done = 0; done < count; done += kChunk) {
      Add(name, BitRange{(first + done * step) & mask, step}, std::min(kChunk, count - done));
    }
  }

  void AddUniform(const char* name, Interval interval, int64_t count) {
    Add(name, UniformWithin(interval, type_, suite_.NextSeed()), count);
  }

  int64_t Budget(int64_t sparse, int64_t dense) const {
    const int64_t count = !dense_ ? sparse : suite_.IsThinned() ? dense / kThinning : dense;
    return std::max<int64_t>(count >> (2 * sparsity_), suite_.IsThinned() && sparsity_ == kSparsest ? 512 : 2048);
  }

  void AddHardValues() {
    if (type_.kind == NumberKind::kInteger) return AddHardIntegers();
    return type_.kind == NumberKind::kComplex ? AddHardComplex() : AddHardReals();
  }

  void AddSamples() {
    if (type_.kind == NumberKind::kInteger) return AddIntegers();
    return type_.kind == NumberKind::kComplex ? AddComplex() : AddReals();
  }

  void AddHardReals() {
    const oracle::Format format = type_.format;
    Parts hard = SpecialParts(type_);
    for (const double breakpoint : hard_.breakpoints) AddAround(type_, breakpoint, sparsity_ == 0 ? 64 : 4, hard);
    for (const double breakpoint : sparsity_ == 0 ? hard_.breakpoints : std::vector<double>()) {
      // At every scale of nearness, on alternate sides, with all the low bits in use.
      for (int i = 0; i < 4 * format.precision; ++i) {
        const double distance = std::ldexp(static_cast<double>(suite_.NextSeed() >> 11), -53 - i / 4);
        AddAround(type_, breakpoint * (i % 2 == 0 ? 1 + distance : 1 - distance), 0, hard);
      }
    }
    for (int bit = 1; bit < format.precision - 1; ++bit)
      AddAround(type_, oracle::Decode(format, uint64_t{1} << bit), 1, hard);
    for (int bit = 1; bit < format.precision; ++bit) {
      for (const double side : {-1.0, 1.0}) AddAround(type_, 1 + std::ldexp(side, -bit), 0, hard);
    }
    for (int eighths = 1; eighths <= 256; ++eighths) AddAround(type_, eighths / 8.0, 0, hard);
    Add("hard values", hard);

    const uint64_t binade = uint64_t{1} << (format.precision - 1);
    for (const uint64_t first : {uint64_t{0}, uint64_t{1}, binade - 1}) {
      AddRange("every power of two, or its neighbour", first, binade,
               int64_t{1} << (format.width - format.precision + 1));
    }
  }

  void AddReals() {
    const oracle::Format format = type_.format;
    const bool single = format == oracle::kFloat;
    const uint64_t binade = uint64_t{1} << (format.precision - 1);
    // An odd step visits all the low bits as well as all the binades.
    const int64_t count = single ? Budget(1 << 17, 1 << 24) : Budget(1 << 15, 1 << 21);
    const uint64_t step = (format.SignBit() / count * 2 - (single ? 1 : 0x9e3779b9)) | 1;
    AddRange("all magnitudes", suite_.NextSeed() % step, step, static_cast<int64_t>(format.SignBit() / step * 2));

    // Tables and pieces begin and end at these.
    const int64_t edges = Budget(1 << 12, single ? 1 << 20 : 1 << 19);
    const uint64_t piece = format.SignBit() / edges * 2;
    for (const uint64_t first : {uint64_t{0}, piece - 1}) AddRange("short significands", first, piece, edges);

    const Interval range = hard_.sweep_range;
    const int64_t dense = Budget(1 << 15, single ? 1 << 21 : 1 << 20);
    AddUniform("where the function changes most", range, dense);
    AddUniform("where the function changes most", {range.low / 8, range.high / 8}, dense);
    AddUniform("subnormals", {-2 * oracle::MinNormal(format), 2 * oracle::MinNormal(format)}, dense / 16);
    // Between the two: 24 binades up to 2^4, evenly in each.
    const uint64_t low = oracle::Encode(format, 0x1p-20);
    const uint64_t near_step = (24 * binade / dense * 2 - 1) | 1;
    for (const uint64_t sign : {uint64_t{0}, format.SignBit()}) {
      AddRange("small magnitudes", sign + low + suite_.NextSeed() % near_step, near_step, dense / 2);
    }
  }

  void AddHardIntegers() {
    Parts hard = SpecialParts(type_);
    for (int bit = 0; bit < 8 * type_.part_size - 1; ++bit) AddAround(type_, std::ldexp(1, bit), 2, hard);
    Add("every power of two, and its neighbours", hard);
  }

  void AddIntegers() {
    const int64_t count = Budget(1 << 13, 1 << 20);
    Add("small integers", BitRange{PartBits(type_, -64), 1}, count);
    Add("all integers", RandomBits{suite_.NextSeed()}, count);
    for (int bit = 20; bit < 8 * type_.part_size; bit += 7)
      AddUniform("large integers", {0, std::ldexp(1, bit)}, count / 8);
  }

  void AddComplex() {
    const int64_t count = Budget(1 << 13, 1 << 19);

    Add("the unit circle", UnitCircle(type_, std::min<int64_t>(count / 4, 1 << 14), suite_.NextSeed()));
    Add("all magnitudes", RandomBits{suite_.NextSeed()}, count);
    for (const double bound : {2.0, 1e3, oracle::MaxFinite(type_.format), 4 * oracle::MinNormal(type_.format)}) {
      AddUniform("parts of like size", {-bound, bound}, count / 2);
    }
  }

  void AddHardComplex() {
    Add("special values", EveryPair(SpecialParts(type_)));
    Parts axes;
    for (int exponent = type_.format.MinExponent() - 20; exponent <= type_.format.MaxExponent(); exponent += 3) {
      const uint64_t power = PartBits(type_, std::ldexp(1, exponent));
      const uint64_t sign = type_.format.SignBit();
      axes.insert(axes.end(), {power, 0, power | sign, sign, 0, power, PartBits(type_, 1), power, PartBits(type_, -1),
                               power | sign});
    }
    Add("on and beside the axes", axes);
  }

  // Half uniform on [-5, 5], half normal.
  void AddVendorInputs() {
    const Call before = call_;
    call_.vendor_inputs = true;
    for (Tensor* input : InputsOf(call_)) {
      if (input != call_.Input(input_)) input->data = Uniform{-5, 5, suite_.NextSeed()};
    }
    Add("the vendor's inputs", Uniform{-5, 5, suite_.NextSeed()}, 1 << 13);
    const uint64_t seed = suite_.NextSeed();
    Add("the vendor's inputs",
        Bell{static_cast<double>(seed % 11) - 5, 0.1 * static_cast<double>(1 + seed / 11 % 20), seed}, 1 << 13);
    call_ = before;
  }

  HardInputs hard_;
  Call call_;
  size_t input_;
  const DTypeInfo& type_;
  int sparsity_;
  bool both_forms_;
  bool dense_ = false;
  Suite& suite_;
};

// The sweeps of a call in one pair of dtypes. `is_usual` is true of one pair for each dtype and form.
void SweepDTypes(const OperatorDescription& description, Call call, const std::vector<Attributes>& settings,
                 bool is_usual, Suite& suite) {
  const size_t inputs = InputsOf(call).size();
  for (size_t i = 0; i < (is_usual ? settings.size() : std::min<size_t>(settings.size(), 2)); ++i) {
    call = WithSetting(description, std::move(call), settings[i]);
    if (!HasJudgedValues(call, suite.product())) continue;
    const bool is_main = is_usual && i < kExhaustiveSettings;
    const bool has_both =
        is_usual && !call.in_place && call.op->HasInPlaceForm() && HasJudgedValues(InPlace(call), suite.product());
    for (size_t swept = 0; swept < (is_main ? inputs : 1); ++swept) {
      const int sparsity = is_main ? std::min<int>(static_cast<int>(i), 1) + (inputs > 1 ? 1 : 0) : kSparsest;
      Sweeper sweeper(description, call, swept, sparsity, has_both && is_main && swept == 0, suite);
      if (is_usual && description.IsDescribed() && !description.attributes.empty()) sweeper.AddEdges(has_both);
      sweeper.Run();
      if (suite.AtLeast(Level::kExhaustive) && is_main && call.Input(swept)->dtype == DType::kFloat)
        sweeper.AddAllFloats();
    }
    if (is_main && inputs > 1) AddJointValues(call, has_both, suite);
  }
}

// A sample in the usual form, unless only the in-place form has values in that dtype.
Call SampleWithValues(const Operator& op, DType dtype, Product product) {
  const Call call = Sample(op, dtype, {1}, 0);
  const bool only_in_place =
      op.HasInPlaceForm() && !HasJudgedValues(call, product) && HasJudgedValues(InPlace(call), product);
  return only_in_place ? InPlace(call) : call;
}

}  // namespace

Literal EveryBinade(const DTypeInfo& type, uint64_t seed) {
  constexpr size_t kPeriod = 131;
  std::vector<double> values(kPeriod * type.Parts());
  for (size_t i = 0; i < values.size(); ++i) {
    const size_t element = i / type.Parts();
    // Below 1.875, so that no dtype rounds it up to the next binade.
    const double significand = 1 + static_cast<double>(SplitMix(seed, i) >> 11) * 0x1p-53 * 0.875;
    const double size = std::ldexp(significand, static_cast<int>(element * 13 % 32) - 16);
    values[i] = (element / 32 >> i % type.Parts()) % 2 == 0 ? size : -size;
  }
  return LiteralOf(type.dtype, values);
}

void AddSweeps(const OperatorDescription& description, Suite& suite) {
  const Operator& op = suite.op();
  const std::vector<Attributes> settings = description.settings(suite.NextSeed());
  for (const DType input : op.contract().InputDTypes(suite.product())) {
    const Call sample = Sample(op, input, {1}, 0);
    for (const DTypeInfo& output : NamedDTypes()) {
      Call call = sample;
      call.Output()->dtype = output.dtype;
      if (HasJudgedValues(call, suite.product()))
        SweepDTypes(description, call, settings, output.dtype == sample.Output()->dtype, suite);
    }
    if (const Call call = SampleWithValues(op, input, suite.product()); call.in_place)
      SweepDTypes(description, call, settings, true, suite);
  }
}

void AddErrorSearches(const OperatorDescription& description, Suite& suite) {
  constexpr int64_t kLongerSearch = 64;
  std::vector<Attributes> settings = description.settings(0);
  settings.resize(std::min(settings.size(), kExhaustiveSettings));
  const bool exhaustive = suite.AtLeast(Level::kExhaustive);
  for (const Overload& overload : suite.overloads()) {
    const DTypeInfo& type = Info(overload.dtype);
    const bool swept_whole = overload.prototype().parameters().size() <= 2 && type.Size() <= (exhaustive ? 4 : 2);
    const bool is_exact = description.formulas.on_reals.kind_on_integers == oracle::ValueKind::kBool;
    if (!suite.AtLeast(Level::kStandard) || !type.IsFloating() || swept_whole || is_exact ||
        overload.in_place != SampleWithValues(suite.op(), overload.dtype, suite.product()).in_place)
      continue;
    Case search{.name = "the largest error"};
    const int64_t elements =
        (overload.dtype == DType::kDouble ? 1 << 21 : 1 << 18) / (suite.IsThinned() ? kThinning : 1);
    search.search = elements * (exhaustive ? kLongerSearch : 1);
    for (const Attributes& attributes : settings) {
      for (const bool where_it_changes : {true, false}) {
        Call call = WithSetting(description, overload.Sample({elements / 16}, 0), attributes);
        for (size_t i = 0; i < InputsOf(call).size(); ++i) {
          const Interval range = HardInputsOf(description, call, i).sweep_range;
          const uint64_t seed = suite.NextSeed();
          call.Input(i)->data = where_it_changes ? Data{UniformWithin(range, type, seed)} : Data{RandomBits{seed}};
        }
        search.steps.push_back(std::move(call));
      }
    }
    suite.AddCase(std::move(search));
  }
}

std::vector<Call> HardCalls(const Operator& op, const OperatorDescription& description) {
  std::vector<Attributes> settings = description.settings(0);
  settings.resize(std::min(settings.size(), kExhaustiveSettings));
  std::vector<Call> calls;
  for (const DType dtype : op.contract().InputDTypes(Product::kAtlasA2)) {
    const DTypeInfo& type = Info(dtype);
    for (const Attributes& attributes : settings) {
      Call call = WithSetting(description, SampleWithValues(op, dtype, Product::kAtlasA2), attributes);
      Parts parts = SpecialParts(type);
      if (type.kind == NumberKind::kReal) {
        for (const double breakpoint : HardInputsOf(description, call, 0).breakpoints)
          AddAround(type, breakpoint, 0, parts);
      } else if (type.kind == NumberKind::kComplex) {
        parts = EveryPair(LiteralOf(dtype, std::array{0.0, -0.0, 0.6, -0.8, HUGE_VAL, std::nan("")}).parts);
      }
      for (Tensor* tensor : TensorsOf(call)) tensor->shape = {std::ssize(parts) / type.Parts()};
      call.Input()->data = Literal{parts};
      calls.push_back(std::move(call));
    }
  }
  return calls;
}

}  // namespace opconform::harness
