// A case is a short list of calls, valid or not. It holds no expectation: the operator's rules supply that.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "harness/cases/data.h"
#include "harness/cases/dtype.h"

namespace opconform::harness {

// A mistake in what the user gave. The message names the cause in one line, and the exit status is 2.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

using Shape = std::vector<int64_t>;

inline constexpr int32_t kFormatNd = 2;

struct Tensor {
  DType dtype = DType::kFloat;
  Shape shape;
  std::optional<Shape> strides;  // in elements; row-major if absent
  int64_t offset = 0;
  std::optional<Shape> storage;  // the declared storage shape; if absent, just enough for the view
  int32_t format = kFormatNd;
  Data data;  // of an input
  bool operator==(const Tensor&) const = default;
};

// An aclScalar, or a number passed by value.
struct Scalar {
  DType dtype = DType::kFloat;
  uint64_t bits = 0;  // a complex scalar has this real part and no imaginary one

  static Scalar Of(DType dtype, double value) { return {dtype, PartBits(Info(dtype), value)}; }
  static Scalar Int64(int64_t value) { return {DType::kInt64, static_cast<uint64_t>(value)}; }
  double Value() const { return PartValue(Info(dtype), bits); }
  bool operator==(const Scalar&) const = default;
};

using IntArray = std::vector<int64_t>;
// std::monostate is a null pointer.
using Attribute = std::variant<std::monostate, Scalar, IntArray>;

// When the input reaches the device.
enum class Fill { kBeforePlan, kAfterPlan, kInStream };

// How a call is ordered against the next one.
enum class Order {
  kAlone,        // finished before the next is planned
  kOverlapped,   // launched, but not waited for until the next has been launched
  kInterleaved,  // planned, but not launched until the next has been launched
};

enum class Stream { kFirst, kSecond, kDefault };

// What is left over from a first run, which is not judged.
enum class Reuse {
  kNone,
  kRepeat,  // the executor
  kRebind,  // the executor, which is given new addresses
  kReplan,  // the handles, which go through phase 1 again
};

enum class Misuse {
  kNone,
  kNullSizePointer,
  kNullExecutorPointer,
  kNullExecutor,
  kNullWorkspace,
  kShortWorkspace,
  kSpentExecutor,
};

// How the two phases are driven, apart from what they compute.
struct Protocol {
  Fill fill = Fill::kBeforePlan;
  Order order = Order::kAlone;
  Stream stream = Stream::kFirst;
  Reuse reuse = Reuse::kNone;
  Misuse misuse = Misuse::kNone;

  bool RepeatsExecutor() const { return reuse == Reuse::kRepeat || reuse == Reuse::kRebind; }
  bool operator==(const Protocol&) const = default;
};

struct Call {
  std::string op;  // the operator's own name, such as "celu"
  bool in_place = false;
  std::optional<Tensor> self;         // the input; absent means a null pointer
  std::vector<Attribute> attributes;  // in the order of the prototype
  std::optional<Tensor> out;          // likewise, and always absent in place
  Protocol protocol;
  // The input is of the kind that the vendor prescribes, so its shares and means apply.
  bool vendor_inputs = false;
  // A golden vector: the correctly rounded result, as an earlier run of the oracle gave it.
  std::optional<Literal> golden;

  const std::optional<Tensor>& Result() const { return in_place ? self : out; }
  bool operator==(const Call&) const = default;
};

enum class Verb {
  kPlan,
  kPlanRepeatable,
  kFeed,  // spoils the input, and queues the copy that mends it
  kLaunch,
  kRebind,
  kRelease,  // the executor, the handles and the buffers
  kRecord,   // a new event
  kWait,
  kSyncEvent,
  kDestroyEvent,
  kSync,
  kRenewStream,
  kLaunchSpent,
  kDestroySpent,
};

// An operand that the verb does not take is 0.
struct Action {
  Verb verb;
  int step = 0;
  int event = 0;
  int stream = 0;
  bool operator==(const Action&) const = default;
};

struct Case {
  std::string name;
  std::vector<Call> steps;
  // Drives steps in any order, in place of their protocols.
  std::vector<Action> script;
  bool operator==(const Case&) const = default;
};

}  // namespace opconform::harness
