#include "harness/device/symbols.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <gelf.h>
#include <unistd.h>

namespace opconform::harness {
namespace {

// After an error, libelf passes the null pointer on through every later call.
std::map<std::string, bool> DefinedFunctions(const std::string& path) {
  elf_version(EV_CURRENT);
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  Elf* elf = elf_begin(file, ELF_C_READ, nullptr);
  std::map<std::string, bool> functions;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr table;
    if (!gelf_getshdr(section, &table) || (table.sh_type != SHT_DYNSYM && table.sh_type != SHT_SYMTAB)) continue;
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(elf_getdata(section, nullptr), i, &symbol) != nullptr; ++i) {
      if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF) continue;
      if (const char* name = elf_strptr(elf, table.sh_link, symbol.st_name))
        functions[name] |= table.sh_type == SHT_DYNSYM;
    }
  }
  elf_end(elf);
  close(file);
  return functions;
}

}  // namespace

Symbols::Symbols(std::string path) : path_(std::move(path)), functions_(DefinedFunctions(path_)) {}

std::optional<std::string> Symbols::NearMiss(const std::string& function) const {
  // C++ puts a name's length before it.
  const std::string mangled = std::to_string(function.size()) + function;
  if (functions_.contains(function)) return fmt::format("{} defines it but does not export it", path_);
  for (const auto& [name, is_exported] : functions_) {
    if (name.starts_with("_Z") && name.find(mangled) != std::string::npos)
      return fmt::format("{} defines {}, which lacks extern \"C\"", path_, name);
  }
  return std::nullopt;
}

std::set<std::string> Symbols::ExportedOperators() const {
  constexpr std::string_view kSuffix = "GetWorkspaceSize";
  std::set<std::string> operators;
  for (const auto& [name, is_exported] : functions_) {
    if (is_exported && name.ends_with(kSuffix)) operators.insert(name.substr(0, name.size() - kSuffix.size()));
  }
  return operators;
}

}  // namespace opconform::harness
