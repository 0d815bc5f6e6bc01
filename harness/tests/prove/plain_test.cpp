// The yardstick for the catch rate: the test that an operator usually gets, run on each planted fault.
//
// It makes valid contiguous calls in every dtype and both forms, with ranks 1 to 8, extents 2^k and 2^k - 1, and inputs
// and alpha in [-5, 5]. Values must meet the vendor's mixed tolerance, padding must be exact, and Normal must pass the
// vendor's 96 of 100 Kolmogorov-Smirnov tests. A refusal, a crash or a hang counts as a catch.
//
// Prints "caught" or "missed", the name and the class of each fault. Fails if it accuses the correct specimen.

#include <sys/wait.h>
#include <unistd.h>

#include <complex>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <numbers>
#include <random>
#include <string>

#include "harness/tests/specimen/faults.h"
#include "harness/tests/specimen/tensor.h"

namespace opconform::specimen {
namespace {

constexpr int kCasesPerDtype = 100;
constexpr int kMaxElementsLog2 = 18;
constexpr int kTimeLimitSeconds = 60;

using Shape = std::vector<int64_t>;
using Bytes = std::vector<std::byte>;

std::mt19937_64 engine;

double Between(double low, double high) { return std::uniform_real_distribution(low, high)(engine); }
int64_t Below(int64_t limit) { return std::uniform_int_distribution<int64_t>(0, limit - 1)(engine); }

void Expect(bool holds) {
  if (!holds) std::_Exit(1);
}

Shape RandomShape(int64_t rank) {
  Shape powers(rank);
  for (int64_t left = Below(kMaxElementsLog2 + 1); left > 0;) {
    const int64_t share = 1 + Below(left);
    powers[Below(rank)] += share;
    left -= share;
  }
  for (int64_t& extent : powers) extent = std::max<int64_t>((int64_t{1} << extent) - Below(2), 1);
  return powers;
}

// A contiguous device tensor and its copy on the host.
class Buffer {
 public:
  Buffer(const Shape& shape, aclDataType dtype) : dtype_(dtype), bytes_(Tensor{shape}.count() * SizeOf(dtype)) {
    aclrtMalloc(&device_, bytes_.size(), ACL_MEM_MALLOC_HUGE_FIRST);
    handle_ = aclCreateTensor(shape.data(), shape.size(), dtype, nullptr, 0, ACL_FORMAT_ND, shape.data(), shape.size(),
                              device_);
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() {
    aclDestroyTensor(handle_);
    aclrtFree(device_);
  }

  aclTensor* handle() const { return handle_; }
  int64_t count() const { return std::ssize(bytes_) / SizeOf(dtype_); }
  std::byte* Element(int64_t index) { return &bytes_[index * SizeOf(dtype_)]; }
  Number At(int64_t index) { return Load(dtype_, Element(index)); }

  void Randomise() {
    for (int64_t i = 0; i < count(); ++i) {
      if (IsIntegral(dtype_)) {
        const int64_t value = dtype_ == ACL_BOOL ? Below(2) : dtype_ == ACL_UINT8 ? Below(6) : Below(11) - 5;
        std::memcpy(Element(i), &value, SizeOf(dtype_));
      } else {
        Store(dtype_, Element(i), {Between(-5, 5), Between(-5, 5)});
      }
    }
    aclrtMemcpy(device_, bytes_.size(), bytes_.data(), bytes_.size(), ACL_MEMCPY_HOST_TO_DEVICE);
  }

  void Fetch(const Buffer& from) {
    aclrtMemcpy(bytes_.data(), bytes_.size(), from.device_, bytes_.size(), ACL_MEMCPY_DEVICE_TO_HOST);
  }

 private:
  aclDataType dtype_;
  Bytes bytes_;
  void* device_ = nullptr;
  aclTensor* handle_ = nullptr;
};

template <typename Phase1, typename... Arguments>
void Invoke(Phase1 plan, decltype(&aclnnCelu) run, Arguments... arguments) {
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  Expect(plan(arguments..., &size, &executor) == ACLNN_SUCCESS);
  void* workspace = nullptr;
  if (size > 0) aclrtMalloc(&workspace, size, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtStream stream = nullptr;
  aclrtCreateStream(&stream);
  Expect(run(workspace, size, executor, stream) == ACLNN_SUCCESS && aclrtSynchronizeStream(stream) == ACL_SUCCESS);
  aclrtDestroyStream(stream);
  if (size > 0) aclrtFree(workspace);
}

// Whether the error is within atol + rtol * |expected|. An error beyond the cap ends the test.
bool IsClose(aclDataType dtype, double actual, double expected) {
  struct Tolerance {
    double rtol, atol, cap, epsilon;
  };
  const Tolerance limit = dtype == ACL_FLOAT16 ? Tolerance{0x1p-9, 0x1p-9, 0.1, 0x1p-10}
                          : dtype == ACL_BF16  ? Tolerance{0x1p-6, 0x1p-6, 1, 0x1p-7}
                                               : Tolerance{0x1p-10, 0x1p-16, 0.01, 0x1p-23};
  if (actual == RoundTo(dtype, expected) || (std::isnan(actual) && std::isnan(expected))) return true;
  const double error = std::fabs(actual - expected);
  Expect(std::isfinite(error) && error <= std::max(limit.cap, 32 * limit.epsilon * std::fabs(expected)));
  return error <= limit.atol + limit.rtol * std::fabs(expected);
}

Number Reference(Operator op, aclDataType dtype, Number x, double alpha) {
  if (op == kCelu) return {x.re > 0 ? x.re : alpha * std::expm1(x.re / alpha)};
  if (op == kErfc) return {std::erfc(x.re)};
  if (!IsComplex(dtype)) return {std::log2(x.re)};
  return {std::log2(std::hypot(x.re, x.im)), std::atan2(x.im, x.re) / std::numbers::ln2};
}

void TestElementwise(Operator op, aclDataType dtype) {
  const Shape shape = RandomShape(1 + Below(8));
  const aclDataType out_dtype = IsIntegral(dtype) ? ACL_FLOAT : dtype;
  const bool inplace = dtype == out_dtype && Below(2) == 0;
  Buffer self(shape, dtype);
  Buffer out(shape, out_dtype);
  self.Randomise();
  auto alpha = static_cast<float>(Between(-5, 5));
  const aclScalar* const scalar = aclCreateScalar(&alpha, ACL_FLOAT);
  aclTensor* const x = self.handle();
  if (inplace) {
    if (op == kCelu) Invoke(aclnnInplaceCeluGetWorkspaceSize, aclnnInplaceCelu, x, scalar);
    if (op == kLog2) Invoke(aclnnInplaceLog2GetWorkspaceSize, aclnnInplaceLog2, x);
    if (op == kErfc) Invoke(aclnnInplaceErfcGetWorkspaceSize, aclnnInplaceErfc, x);
  } else {
    if (op == kCelu) Invoke(aclnnCeluGetWorkspaceSize, aclnnCelu, x, scalar, out.handle());
    if (op == kLog2) Invoke(aclnnLog2GetWorkspaceSize, aclnnLog2, x, out.handle());
    if (op == kErfc) Invoke(aclnnErfcGetWorkspaceSize, aclnnErfc, x, out.handle());
  }
  aclDestroyScalar(scalar);
  out.Fetch(inplace ? self : out);

  int64_t close = 0;
  for (int64_t i = 0; i < out.count(); ++i) {
    const Number expected = Reference(op, dtype, self.At(i), alpha);
    close += IsClose(out_dtype, out.At(i).re, expected.re) && IsClose(out_dtype, out.At(i).im, expected.im) ? 1 : 0;
  }
  Expect(close * 100 >= out.count() * 99);
}

void TestPad(aclDataType dtype) {
  Shape shape = RandomShape(2 + Below(2));
  Buffer self(shape, dtype);
  self.Randomise();
  const int64_t width = shape.back();
  const int64_t amounts[] = {Below(width), Below(width)};
  const int64_t padded = shape.back() += amounts[0] + amounts[1];
  Buffer out(shape, dtype);
  const aclIntArray* const padding = aclCreateIntArray(amounts, 2);
  Invoke(aclnnReflectionPad1dGetWorkspaceSize, aclnnReflectionPad1d, self.handle(), padding, out.handle());
  aclDestroyIntArray(padding);
  out.Fetch(out);
  for (int64_t i = 0; i < out.count(); ++i) {
    const int64_t column = width - 1 - std::abs(width - 1 - std::abs(i % padded - amounts[0]));
    Expect(std::memcmp(out.Element(i), self.Element(i / padded * width + column), SizeOf(dtype)) == 0);
  }
}

// The two-sample test at a significance of 0.01, on samples of one size.
bool SameDistribution(std::vector<double> first, std::vector<double> second) {
  Expect(std::ranges::all_of(first, [](double z) { return std::isfinite(z); }));
  std::ranges::sort(first);
  std::ranges::sort(second);
  int64_t i = 0;
  int64_t j = 0;
  int64_t gap = 0;
  while (i < std::ssize(first) && j < std::ssize(second)) {
    const double next = std::min(first[i], second[j]);
    while (i < std::ssize(first) && first[i] == next) ++i;
    while (j < std::ssize(second) && second[j] == next) ++j;
    gap = std::max(gap, std::abs(i - j));
  }
  return static_cast<double>(gap) <= 1.628 * std::sqrt(2.0 * static_cast<double>(first.size()));
}

bool NormalFits(aclDataType dtype) {
  const Shape shape = RandomShape(1 + Below(8));
  Buffer mean(shape, dtype);
  Buffer out(shape, dtype);
  mean.Randomise();
  const auto deviation = static_cast<float>(Between(0.1, 2));
  Invoke(aclnnNormalTensorFloatGetWorkspaceSize, aclnnNormalTensorFloat, mean.handle(), deviation, Below(1 << 30),
         int64_t{0}, out.handle());
  out.Fetch(out);
  std::normal_distribution<double> noise(0, deviation);
  std::vector<double> drawn;
  std::vector<double> benchmark;
  for (int64_t i = 0; i < out.count(); ++i) {
    const double centre = mean.At(i).re;
    drawn.push_back(out.At(i).re - centre);
    benchmark.push_back(RoundTo(dtype, centre + noise(engine)) - centre);
  }
  return SameDistribution(drawn, benchmark);
}

std::vector<aclDataType> DtypesOf(Operator op) {
  std::vector dtypes{ACL_FLOAT, ACL_FLOAT16, ACL_BF16};
  if (op != kCelu) dtypes.push_back(ACL_DOUBLE);
  if (op == kCelu || op == kNormal) return dtypes;
  dtypes.insert(dtypes.end(), {ACL_BOOL, ACL_INT64});
  if (op != kErfc)
    dtypes.insert(dtypes.end(), {ACL_INT8, ACL_UINT8, ACL_INT16, ACL_INT32, ACL_COMPLEX64, ACL_COMPLEX128});
  return dtypes;
}

// Each dtype has a seed of its own, so leaving out those that a fault cannot touch changes no verdict.
void Test(Operator op, aclDataType only) {
  aclInit(nullptr);
  aclrtSetDevice(0);
  for (const aclDataType dtype : DtypesOf(op)) {
    if (only != kAnyDtype && only != dtype) continue;
    engine.seed(dtype);
    int misfits = 0;
    for (int i = 0; i < kCasesPerDtype; ++i) {
      if (op == kNormal) {
        misfits += NormalFits(dtype) ? 0 : 1;
      } else if (op == kPad) {
        TestPad(dtype);
      } else {
        TestElementwise(op, dtype);
      }
    }
    Expect(misfits <= 4);
  }
}

// The specimen reads its behaviour at its first call, which each child makes for itself.
bool Passes(std::string_view behaviour, Operator op, aclDataType dtype) {
  const pid_t child = fork();
  if (child == 0) {
    setenv("OPCONFORM_SPECIMEN", std::string(behaviour).c_str(), 1);
    alarm(kTimeLimitSeconds);
    Test(op, dtype);
    std::_Exit(0);
  }
  int status = -1;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace
}  // namespace opconform::specimen

int main() {
  using namespace opconform::specimen;
  for (const Operator op : {kCelu, kLog2, kErfc, kPad, kNormal}) {
    if (Passes("", op, kAnyDtype)) continue;
    std::cerr << "the plain test accuses the correct specimen\n";
    return 1;
  }
  for (const Fault& fault : kFaults) {
    std::cout << (Passes(fault.name, fault.op, fault.dtype) ? "missed\t" : "caught\t") << fault.name << '\t'
              << fault.kind << '\n';
  }
}
