#include "harness/formats/folder_tests.h"

#include <fmt/core.h>

#include <regex>

#include "harness/base/dtype_tuples.h"
#include "harness/base/error.h"
#include "harness/base/text.h"
#include "harness/formats/document.h"
#include "harness/formats/import.h"
#include "harness/formats/tiling_tests.h"
#include "reports/text.h"

namespace opconform::harness {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostWords = 48;
constexpr size_t kLongestLiteral = 64;

std::vector<fs::path> FilesUnder(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    if (std::error_code ignored; entry->is_regular_file(ignored)) files.push_back(entry->path());
  }
  std::ranges::sort(files);
  return files;
}

bool IsForAnotherChip(const fs::path& path) { return Contains(path, "arch35") || Contains(path, "ascend950"); }

// The words that the tiling code has in quotes, but for the names of parameters.
void AddWords(const std::string& source, const Operator& op, std::vector<std::string>& words) {
  static const std::regex kQuoted(R"re("([A-Za-z]\w{1,15})")re");
  for (std::sregex_iterator match(source.begin(), source.end(), kQuoted), end; match != end; ++match) {
    const std::string word = (*match)[1];
    if (words.size() < kMostWords && !Contains(words, word) &&
        std::ranges::count(op.signature().parameters, word, &Parameter::name) == 0)
      words.push_back(word);
  }
}

// An API casts and packs what it is given, so the kernel gets it in the nearest tuple of dtypes.
Call AsKernelGetsIt(Call call, const KernelDefinition& definition, const Operator& op) {
  call = {.op = &op, .arguments = std::move(call.arguments)};
  // These files also write an absent tensor as one of rank 0.
  for (const size_t position : call.prototype().inputs()) {
    if (ParameterAt(call, position).is_optional && call.TensorAt(position)->shape.empty())
      call.arguments[position] = {};
  }
  for (const size_t position : call.prototype().tensors()) {
    Tensor& tensor = *call.TensorAt(position);
    const auto* literal = std::get_if<Literal>(&tensor.data);
    const bool is_long = literal != nullptr && literal->parts.size() > kLongestLiteral;
    // A file's default range has negative numbers, which its own code then replaces.
    const auto* range = std::get_if<Uniform>(&tensor.data);
    const bool is_no_index = range != nullptr && range->low < 0 && MayBeIndex(call, position);
    tensor = {.dtype = tensor.dtype,
              .shape = tensor.shape.empty() ? Shape{1} : tensor.shape,
              .data = is_long || is_no_index ? UsualData(tensor.dtype, position) : tensor.data};
  }
  return InTuple(call, std::ranges::min(definition.tuples, {}, [&](const DTypeTuple& tuple) {
                   return std::pair(tuple[0] != LeadingDType(call), CountMisfits(call, tuple));
                 }));
}

// An ATK file is named for its API, which may be a hand-written one with another name than the operator.
std::vector<Call> CallsInCaseFile(const fs::path& file, KernelDefinition definition, bool& is_own_api) {
  const std::string stem = file.stem();
  const size_t api = stem.find("aclnn");
  is_own_api = api == std::string::npos || Fold(stem.substr(api)) == Fold(definition.signature.api);
  if (!is_own_api) definition.signature.api = stem.substr(api);
  Catalogue catalogue;
  catalogue.Add(MakeDefined(definition), Origin::kSourceFolder);
  std::vector<Call> calls;
  for (Case& test_case : ParseCases(ReadBytes(file), file, catalogue).cases) {
    if (!HasNullArgument(test_case.steps[0])) calls.push_back(std::move(test_case.steps[0]));
  }
  return calls;
}

}  // namespace

bool HasOwnApi(const fs::path& folder) {
  return std::ranges::any_of(std::array{"op_api", "op_host/op_api"}, [&](const char* place) {
    return std::ranges::any_of(FilesUnder(folder / place),
                               [](const fs::path& file) { return file.filename().string().starts_with("aclnn"); });
  });
}

FolderHints ReadFolderTests(const fs::path& folder, const KernelDefinition& definition, const Operator& op,
                            std::vector<std::string>& notes) {
  FolderHints hints;
  const bool takes_text = std::ranges::count(op.signature().parameters, DType::kString, &Parameter::dtype) > 0;
  std::vector<fs::path> files = FilesUnder(folder / "tests");
  if (takes_text) std::ranges::copy(FilesUnder(folder / "op_host"), std::back_inserter(files));
  for (const fs::path& file : files) {
    const fs::path own = file.lexically_relative(folder);
    const std::string name = LowerCase(file.filename().string());
    const bool is_tiling = name.find("tiling") != std::string::npos;
    bool is_certain = false;
    std::vector<Call> calls;
    try {
      if (*own.begin() == "op_host") {
        if (!IsForAnotherChip(own) && name.find("_def.") == std::string::npos && !Contains(own, "config") &&
            !Contains(own, "op_api") && (name.ends_with(".cpp") || name.ends_with(".h")))
          AddWords(ReadBytes(file), op, hints.words);
      } else if (name.ends_with(".csv") || (name.ends_with(".json") && name.find("atk") != std::string::npos)) {
        calls = CallsInCaseFile(file, definition, is_certain);
      } else if (is_tiling && name.ends_with(".cpp")) {
        calls = CallsInTilingTests(ReadBytes(file), definition, op);
      }
    } catch (const InputError& error) {
      notes.push_back(fmt::format("{} was not used: {}", own.string(), reports::OneLine(error.what(), 300)));
    }
    for (Call& call : calls) call = AsKernelGetsIt(std::move(call), definition, op);
    if (is_certain && !IsForAnotherChip(own) && !calls.empty()) {
      hints.valid[own] = std::move(calls);
    } else {
      std::ranges::move(calls, std::back_inserter(hints.others));
    }
  }
  return hints;
}

}  // namespace opconform::harness
