#include "harness/device/library.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <filesystem>

#include "harness/base/error.h"
#include "harness/base/text.h"

namespace opconform::harness {

// Resolving links takes a system call for each folder, so it is done once for each file.
std::string Library::FileOf(void* address) {
  Dl_info info{};
  if (dladdr(address, &info) == 0 || info.dli_fname == nullptr) return "";
  std::string& resolved = resolved_paths_[info.dli_fname];
  if (resolved.empty()) {
    std::error_code error;
    const auto path = std::filesystem::canonical(info.dli_fname, error);
    resolved = error ? info.dli_fname : path.string();
  }
  return resolved;
}

// One file may need another that comes later in the list, so each failure is tried again once more of them are in.
void Library::Open(const LibrarySpec& spec) {
  for (const std::string& path : spec.paths) files_.emplace_back(path, nullptr);
  for (size_t tries = 1; tries <= files_.size(); ++tries) {
    for (auto& [path, handle] : files_) {
      if (handle == nullptr) handle = dlopen(path.c_str(), RTLD_LAZY | RTLD_GLOBAL);
      if (handle != nullptr || tries < files_.size()) continue;
      if (!Contains(spec.optional_paths, path)) throw InputError(fmt::format("cannot load the library: {}", dlerror()));
      skipped_[path] = dlerror();
    }
  }
  std::erase_if(files_, [](const auto& file) { return file.second == nullptr; });
}

Library::Library(const LibrarySpec& spec, const Catalogue& catalogue) {
  Open(spec);
  for (const Operator* op : catalogue.operators()) {
    for (const bool in_place : op->Forms()) BindOperator(op->prototype(in_place));
  }
  BindRuntime(spec.foreign_executors);
}

void* Library::Entry(const std::string& name) const {
  const auto found = entries_.find(name);
  return found == entries_.end() ? nullptr : found->second;
}

void* Library::Find(const std::string& name) {
  for (const auto& [path, handle] : files_) {
    if (void* address = dlsym(handle, name.c_str())) {
      origins_[name] = FileOf(address);
      return address;
    }
  }
  return nullptr;
}

// dlsym also searches what a file links, but a file that was asked for comes before any dependency.
void* Library::FindOperator(const std::string& name) {
  for (const auto& [path, handle] : files_) {
    void* address = dlsym(handle, name.c_str());
    if (std::error_code ignored; address == nullptr || !std::filesystem::equivalent(FileOf(address), path, ignored))
      continue;
    origins_[name] = FileOf(address);
    return address;
  }
  return Find(name);
}

void Library::BindOperator(const Prototype& prototype) {
  if (entries_.contains(prototype.name())) return;
  for (const std::string& symbol : {prototype.name(), prototype.plan_name()}) entries_[symbol] = FindOperator(symbol);
  if (Entry(prototype.name()) == nullptr) return;
  for (const Parameter& parameter : prototype.parameters()) needed_kinds_.insert(parameter.kind);
}

void Library::BindRuntime(bool foreign_executors) {
  std::vector<std::string> missing;
  const auto bind = [&](bool needed, auto&... symbols) {
    const auto bind_one = [&](auto& symbol) {
      symbol.address = reinterpret_cast<decltype(symbol.address)>(Find(symbol.name));
      if (needed && !symbol) missing.emplace_back(symbol.name);
    };
    (bind_one(symbols), ...);
  };
  Runtime& r = runtime_;
  bind(true, r.aclInit, r.aclFinalize, r.aclrtSetDevice, r.aclrtResetDevice, r.aclrtCreateStream, r.aclrtDestroyStream,
       r.aclrtSynchronizeStream, r.aclrtMalloc, r.aclrtFree, r.aclrtMemcpy, r.aclCreateTensor, r.aclDestroyTensor);
  bind(needed_kinds_.contains(Parameter::Kind::kScalar), r.aclCreateScalar, r.aclDestroyScalar);
  bind(needed_kinds_.contains(Parameter::Kind::kList), r.aclCreateTensorList, r.aclDestroyTensorList);
  bind(needed_kinds_.contains(Parameter::Kind::kIntArray), r.aclCreateIntArray, r.aclDestroyIntArray);
  bind(false, r.aclrtGetSocName, r.aclGetRecentErrMsg, r.aclrtGetDeviceSatMode, r.aclrtGetMemInfo, r.aclrtMemcpyAsync);
  bind(false, r.aclrtCreateEvent, r.aclrtDestroyEvent, r.aclrtRecordEvent, r.aclrtStreamWaitEvent,
       r.aclrtSynchronizeEvent, r.aclrtEventElapsedTime, r.opconformTakeCounts, r.opconformTakeDiagnostic);
  if (!foreign_executors) {
    bind(false, r.aclSetAclOpExecutorRepeatable, r.aclDestroyAclOpExecutor, r.aclSetInputTensorAddr,
         r.aclSetOutputTensorAddr);
  }
  if (missing.empty()) return;
  throw InputError(
      fmt::format("the library lacks {}; if its runtime is in other files, add them to --target after commas, or link "
                  "it with opconform::host to borrow ours",
                  Join(missing, ", ")));
}

}  // namespace opconform::harness
