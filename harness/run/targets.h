// From the text of --target to the files to load, and to what is known of them.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/base/kernel_scope.h"
#include "harness/base/outcome.h"
#include "harness/device/library.h"

namespace opconform::harness {

struct Target {
  std::string name;
  std::string description;
  LibrarySpec library;
  // The name of a built-in standard, or the text of an accuracy file.
  std::string default_accuracy = "opencl";
  bool hardware = false;
  bool survives_misuse = false;       // it promises to refuse what the vendor leaves undefined
  std::optional<KernelScope> kernel;  // if it was built from a source folder
  std::vector<std::string> notes;
  bool is_model = false;            // of the core of Atlas A2 and A3
  std::vector<Omission> omissions;  // the kinds of call that it never gets
  int64_t slowness = 1;             // how much longer than usual an element takes

  bool IsMatchedByName() const { return kernel && kernel->matched_by_name; }
  // A source folder has one form, and only the dtypes of its definition.
  bool HasForm(bool in_place) const { return !kernel || !in_place; }
  bool HasDType(DType leading) const {
    return !kernel || std::ranges::count(kernel->tuples, leading, [](const DTypeTuple& tuple) { return tuple[0]; }) > 0;
  }
};

// Where to look for a toolkit. Tests supply their own.
struct Environment {
  std::function<std::string(const char*)> variable;  // empty if unset
  std::vector<std::filesystem::path> toolkit_roots;  // tried after those that the variables name
  std::filesystem::path library_dir;                 // of the built-in libraries

  static Environment OfThisProcess();
};

const std::vector<std::string>& BuiltInTargets();

// Throws InputError if the target is not there.
Target ResolveTarget(const std::string& text, const Environment& environment);

// Empty if there is no toolkit, or it does not say.
std::string ToolkitVersion(const Environment& environment);

}  // namespace opconform::harness
