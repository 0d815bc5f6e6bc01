#include "harness/run/python_references.h"

#include <fmt/core.h>

#include "harness/base/review.h"
#include "harness/base/text.h"
#include "harness/formats/json.h"
#include "harness/operators/python/channel.h"
#include "harness/run/library_under_test.h"
#include "harness/run/python_process.h"

namespace opconform::harness {
namespace {

// Importing PyTorch takes seconds.
constexpr Seconds kLeastLoadingLimit{30};
// The time limit grows by its own length with every so many bytes of a request.
constexpr double kBytesPerLimit = 0x1p24;

PythonProcess& TheProcess() {
  static PythonProcess process;
  return process;
}

// As the vendor's test kit names them.
const char* SocOf(Product product) {
  constexpr std::array kNames = {"Ascend950", "Ascend910_93", "Ascend910B", "Ascend310B", "Ascend310P", "Ascend910"};
  return kNames.at(static_cast<size_t>(product));
}

bool HasAllValuesStored(const Request& request, const Operator& op, Product product) {
  const auto is_stored = [&](const Call& call) {
    return call.op != &op || !call.expected.empty() || !HasJudgedValues(call, product);
  };
  return request.cases && std::ranges::all_of(*request.cases, [&](const Case& test_case) {
           return std::ranges::all_of(test_case.steps, is_stored);
         });
}

}  // namespace

std::string LoadReference(const Request& request, const Operator& op, const PythonCode& code, Product product) {
  for (const std::filesystem::path& file : code.files) {
    if (std::error_code ignored; !is_regular_file(file, ignored))
      throw InputError(fmt::format("there is no file {}, which is to give the values of {}", file.string(), op.name()));
  }
  const Signature& signature = op.signature();
  const std::string members = fmt::format(
      R"("do":"load","files":[{}],"function":{},"api":"{}","is_definition":{},"is_alone":{},"soc":"{}","description":{})",
      Join(code.files, ",", [](const auto& file) { return Quoted(absolute(file)); }), Quoted(code.function),
      signature.api, signature.infers_outputs, code.is_alone, SocOf(product), signature.description);
  const Seconds limit = HangLimit(request);
  const std::string answer =
      TheProcess().Ask(PythonRequest(NullCall(op), members), std::max(limit, kLeastLoadingLimit));
  if (answer[0] != kPythonDone) throw InputError(fmt::format("the reference {} {}", code.Name(), answer.substr(1)));
  if (answer.size() == 1) return "";
  ThePythonChannel().operators[op.name()] = answer[1] == '1';
  ThePythonChannel().ask = [limit](const std::string& text) {
    return TheProcess().Ask(text, limit * (1 + static_cast<double>(text.size()) / kBytesPerLimit));
  };
  return answer.substr(2);
}

std::vector<std::string> LoadReferences(const Request& request, std::span<const Operator* const> operators,
                                        Product product) {
  std::vector<std::string> notes;
  for (const Operator* op : operators) {
    const std::string& name = op->signature().reference;
    if (name.empty()) continue;
    const auto code = request.references.find(op->name());
    if (code == request.references.end() ||
        (request.purpose == Purpose::kReplay && HasAllValuesStored(request, *op, product))) {
      notes.push_back(fmt::format(
          "Values of {} are judged against those stored with its cases, from {}. No code was run.", op->name(), name));
    } else if (const std::string loaded = LoadReference(request, *op, code->second, product); !loaded.empty()) {
      notes.push_back(fmt::format("Values of {} are judged against the Python reference {}.", op->name(), loaded));
    } else {
      throw InputError(fmt::format("the reference {} lists no function for {}; name one, as in FILE:FUNCTION{}",
                                   code->second.Name(), op->name(),
                                   request.target.kernel ? ", or add --no-match" : ""));
    }
  }
  return notes;
}

}  // namespace opconform::harness
