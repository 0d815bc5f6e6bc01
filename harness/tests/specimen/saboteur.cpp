// Wraps the host library, and spoils the calls of one cell of the verdict's table. OPCONFORM_SPECIMEN says which and
// how, as in "aclnnInplaceErfc 1 layouts refusal": the entry point, the dtype's number, the aspect, and one of
// wrong-value, refusal and nothing.
#include <dlfcn.h>

#include <cstdint>
#include <cstdlib>
#include <map>
#include <mutex>
#include <optional>
#include <sstream>
#include <string>
#include <thread>

#include "harness/tests/specimen/abi.h"

namespace {

constexpr aclnnStatus kInvalid = 161002;
constexpr aclnnStatus kOtherError = 161003;

struct Sabotage {
  std::string entry_point;
  int dtype = -1;
  std::string aspect;
  std::string means;
};

const Sabotage& TheSabotage() {
  static const Sabotage kSabotage = [] {
    const char* text = std::getenv("OPCONFORM_SPECIMEN");
    Sabotage read;
    std::istringstream(text == nullptr ? "" : text) >> read.entry_point >> read.dtype >> read.aspect >> read.means;
    return read;
  }();
  return kSabotage;
}

struct View {
  aclDataType dtype = ACL_DT_UNDEFINED;
  int64_t count = 1;
  int64_t offset = 0;
  bool is_dense = true;
  uint8_t* storage = nullptr;

  int64_t size() const {
    static const std::map<aclDataType, int> kSizes = {{ACL_FLOAT16, 2}, {ACL_BF16, 2},      {ACL_INT16, 2},
                                                      {ACL_FLOAT, 4},   {ACL_INT32, 4},     {ACL_DOUBLE, 8},
                                                      {ACL_INT64, 8},   {ACL_COMPLEX64, 8}, {ACL_COMPLEX128, 16}};
    return kSizes.contains(dtype) ? kSizes.at(dtype) : 1;
  }
  // It holds the sign and most of the exponent.
  uint8_t& TopByte(int64_t position) const { return storage[(offset + position + 1) * size() - 1]; }
};

View ViewOf(const aclTensor* tensor) {
  View view;
  int64_t* shape = nullptr;
  int64_t* strides = nullptr;
  uint64_t rank = 0;
  void* storage = nullptr;
  if (tensor == nullptr || aclGetViewShape(tensor, &shape, &rank) != 0) return view;
  aclGetViewStrides(tensor, &strides, &rank);
  aclGetDataType(tensor, &view.dtype);
  aclGetViewOffset(tensor, &view.offset);
  aclGetRawTensorAddr(tensor, &storage);
  view.storage = static_cast<uint8_t*>(storage);
  for (uint64_t axis = rank; axis-- > 0; view.count *= shape[axis])
    view.is_dense &= shape[axis] == 1 || strides[axis] == view.count;
  delete[] shape;
  delete[] strides;
  return view;
}

struct Plan {
  View input;
  View output;
  std::thread::id thread = std::this_thread::get_id();
};

std::mutex mutex;
std::map<aclOpExecutor*, Plan> plans;

// Only a sweep of values has a tensor with many that are finite and above 2,000 in size.
bool IsSweep(const View& input) {
  if (input.dtype != ACL_FLOAT && input.dtype != ACL_BF16 && input.dtype != ACL_FLOAT16 && input.dtype != ACL_DOUBLE)
    return true;
  const int least = input.dtype == ACL_FLOAT16 ? 0x68 : input.dtype == ACL_DOUBLE ? 0x41 : 0x45;
  int64_t large = 0;
  for (int64_t i = 0; input.is_dense && i < input.count; ++i) {
    const int top = input.TopByte(i) & 0x7f;
    large += top >= least && top < 0x7b ? 1 : 0;
  }
  return large > 64;
}

bool IsInTheCell(const Plan& plan, aclrtStream stream) {
  const Sabotage& sabotage = TheSabotage();
  if (plan.output.count == 0) return false;
  if (sabotage.aspect == "shapes") return plan.output.count > 4096 && plan.output.count % 2 == 1;
  if (sabotage.aspect == "layouts") return plan.input.offset > 0 || !plan.input.is_dense;
  if (sabotage.aspect == "memory") return plan.output.offset > 0 && plan.output.is_dense;
  if (sabotage.aspect == "protocol") return plan.thread != std::this_thread::get_id();
  const bool has_formula =
      sabotage.entry_point.find("Pad") == std::string::npos && sabotage.entry_point.find("Normal") == std::string::npos;
  return sabotage.aspect == "values" && aclrtSynchronizeStream(stream) == 0 && (!has_formula || IsSweep(plan.input));
}

template <typename Function>
Function* Real(const char* name) {
  static void* const host = dlopen(HOST_LIBRARY, RTLD_NOW);
  return reinterpret_cast<Function*>(dlsym(host, name));
}

aclnnStatus AfterPlan(const std::string& entry_point, aclnnStatus status, const aclTensor* input,
                      const aclTensor* output, aclOpExecutor* const* executor) {
  const Sabotage& sabotage = TheSabotage();
  const bool is_chosen = entry_point == sabotage.entry_point && ViewOf(input).dtype == sabotage.dtype;
  if (status != 0)
    return !is_chosen || sabotage.aspect != "statuses" ? status : sabotage.means == "nothing" ? 0 : kOtherError;
  const std::scoped_lock lock(mutex);
  plans.erase(*executor);
  if (is_chosen) plans[*executor] = {ViewOf(input), ViewOf(output)};
  return status;
}

aclnnStatus Launch(const char* entry_point, void* workspace, uint64_t size, aclOpExecutor* executor,
                   aclrtStream stream) {
  const auto launch = [&] { return Real<decltype(aclnnErfc)>(entry_point)(workspace, size, executor, stream); };
  std::optional<Plan> plan;
  if (const std::scoped_lock lock(mutex); auto node = plans.extract(executor)) plan = node.mapped();
  if (!plan || !IsInTheCell(*plan, stream)) return launch();

  const Sabotage& sabotage = TheSabotage();
  if (sabotage.means != "wrong-value") return sabotage.means == "refusal" ? kInvalid : 0;
  const aclnnStatus status = launch();
  if (status == 0 && aclrtSynchronizeStream(stream) == 0)
    plan->output.TopByte(sabotage.aspect == "memory" ? -1 : 0) ^= 0x40;
  return status;
}

}  // namespace

#define WRAP(name, input, output, parameters, ...)                                                \
  aclnnStatus name##GetWorkspaceSize parameters {                                                 \
    const auto plan = Real<decltype(name##GetWorkspaceSize)>(__func__);                           \
    return AfterPlan(#name, plan(__VA_ARGS__, size, executor), input, output, executor);          \
  }                                                                                               \
  aclnnStatus name(void* workspace, uint64_t size, aclOpExecutor* executor, aclrtStream stream) { \
    return Launch(#name, workspace, size, executor, stream);                                      \
  }
#define WITH_RESULTS(...) (__VA_ARGS__, uint64_t* size, aclOpExecutor** executor)

WRAP(aclnnCelu, x, y, WITH_RESULTS(const aclTensor* x, const aclScalar* alpha, aclTensor* y), x, alpha, y)
WRAP(aclnnInplaceCelu, x, x, WITH_RESULTS(aclTensor* x, const aclScalar* alpha), x, alpha)
WRAP(aclnnErfc, x, y, WITH_RESULTS(const aclTensor* x, aclTensor* y), x, y)
WRAP(aclnnInplaceErfc, x, x, WITH_RESULTS(const aclTensor* x), x)
WRAP(aclnnLog2, x, y, WITH_RESULTS(const aclTensor* x, const aclTensor* y), x, y)
WRAP(aclnnInplaceLog2, x, x, WITH_RESULTS(const aclTensor* x), x)
WRAP(aclnnReflectionPad1d, x, y, WITH_RESULTS(const aclTensor* x, const aclIntArray* padding, aclTensor* y), x, padding,
     y)
WRAP(aclnnNormalTensorFloat, x, y,
     WITH_RESULTS(const aclTensor* x, float std, int64_t seed, int64_t offset, aclTensor* y), x, std, seed, offset, y)
