#pragma once

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "reports/json.h"
#include "reports/output.h"

namespace opconform {

using Arguments = std::vector<std::string>;

inline std::string ReadFile(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

inline std::string TestName(std::string_view fault) {
  std::string name(fault);
  std::ranges::replace(name, '-', '_');
  return name;
}

// A folder in which commands run against one behaviour of the specimen. It is kept, for whoever debugs a failure.
class Trial {
 public:
  explicit Trial(std::string_view name, const char* specimen = SPECIMEN)
      : dir_(std::filesystem::path(PROOF_DIR) / name), specimen_(specimen) {
    std::filesystem::remove_all(dir_);
    std::filesystem::create_directories(dir_);
  }

  // Returns the exit status, or 128 plus the signal.
  int Execute(std::string_view behaviour, Arguments command) const {
    std::vector<char*> argv;
    for (std::string& argument : command) argv.push_back(argument.data());
    argv.push_back(nullptr);
    const pid_t child = fork();
    if (child == 0) {
      const int log = open((dir_ / "log.txt").c_str(), O_WRONLY | O_CREAT | O_APPEND, 0644);
      setenv("OPCONFORM_SPECIMEN", std::string(behaviour).c_str(), 1);
      if (dup2(log, STDOUT_FILENO) >= 0 && dup2(log, STDERR_FILENO) >= 0 && chdir(dir_.c_str()) == 0) {
        execv(argv[0], argv.data());
      }
      std::_Exit(127);
    }
    int status = 0;
    EXPECT_EQ(waitpid(child, &status, 0), child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }

  int Judge(std::string_view behaviour, const char* library, const Arguments& options) const {
    Arguments command = {OPCONFORM, "run", "--target", library, "--jobs", "1", "--out", "report"};
    command.insert(command.end(), options.begin(), options.end());
    return Execute(behaviour, command);
  }

  // These two must pass on the correct specimen, and fail on the faulty one unless its fault is not `steady`.
  void ExpectReplayTellsApart(std::string_view fault, const reports::Finding& finding, Arguments options,
                              bool steady = true) const {
    options.insert(options.begin(), {OPCONFORM, "replay", FileOf(finding, ".json"), "--target", specimen_});
    EXPECT_EQ(Execute("", options), 0) << Log();
    if (steady) {
      EXPECT_EQ(Execute(fault, options), 1) << Log();
    }
  }

  // Builds the program `reproducer` against the specimen.
  int Compile(const std::string& source) const {
    const std::string rpath = "-Wl,-rpath," + std::filesystem::path(specimen_).parent_path().string();
    return Execute(
        "", {COMPILER, SANITIZER_FLAG, "-std=c++11", "-Wall", "-Werror", "-D_GLIBCXX_ASSERTIONS", "-I", SOURCE_DIR,
             "-I", std::string(SOURCE_DIR) + "/ops/include", source, specimen_, rpath, "-o", "reproducer"});
  }

  void ExpectReproducerTellsApart(std::string_view fault, const reports::Finding& finding) const {
    ASSERT_EQ(Compile(FileOf(finding, ".cpp")), 0) << Log();
    EXPECT_NE(Execute(fault, {"reproducer"}), 0) << Log();
    EXPECT_EQ(Execute("", {"reproducer"}), 0) << Log();
  }

  const std::filesystem::path& dir() const { return dir_; }
  reports::Results Results(const char* out = "report") const {
    return reports::ParseResults(ReadFile(dir_ / out / "results.json"));
  }
  std::string Log() const { return ReadFile(dir_ / "log.txt"); }

 private:
  static std::string FileOf(const reports::Finding& finding, const char* extension) {
    return "report/findings/" + reports::FindingStem(finding.key) + extension;
  }

  std::filesystem::path dir_;
  const char* specimen_;  // for replays and reproducers
};

}  // namespace opconform
