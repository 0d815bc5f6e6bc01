// Judges a copy of an Ascend C operator from examples/, which a test may edit first.
#pragma once

#include <filesystem>
#include <string>

#include "harness/tests/prove/command_fixture.h"

namespace opconform {

inline constexpr const char* kKernel = "my op/op_kernel/leaky_relu_custom.cpp";
inline constexpr const char* kHost = "my op/op_host/leaky_relu_custom.cpp";

class KernelSource : public CommandFixture {
 protected:
  KernelSource() {
    setenv("XDG_CACHE_HOME", PROOF_DIR "/cache", 1);
    Use("leaky_relu_custom");
  }

  void Use(const std::string& example) const {
    std::filesystem::remove_all(trial_.dir() / "my op");
    std::filesystem::copy(SOURCE_DIR "/examples/kernels/" + example, trial_.dir() / "my op",
                          std::filesystem::copy_options::recursive);
  }

  void Replace(const std::string& file, const std::string& old_text, const std::string& new_text) const {
    std::string text = Read(file);
    Write(file, text.replace(text.find(old_text), old_text.size(), new_text));
  }

  void WriteSupport(const std::string& op, const std::string& keys) const {
    Write("supports.json",
          R"({"format": "opconform-support", "version": 1, "operators": {")" + op + "\": {" + keys + "}}}");
  }

  int Judge(const std::string& flags = "") {
    return Shell(R"("$0" run --kernel 'my op' --level quick --out report )" + flags);
  }

  reports::Finding FindingUnder(std::string_view rule) const {
    for (const reports::Finding& finding : trial_.Results().findings) {
      if (finding.key.rule == rule) return finding;
    }
    ADD_FAILURE() << "no finding under " << rule << '\n' << output_;
    return {};
  }
};

}  // namespace opconform
