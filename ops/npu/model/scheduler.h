// Runs the cores of a launch one at a time, in a fixed order, and lets them wait for each other.
//
// A core that waits keeps its thread, and the next core gets a new one. So a kernel that never waits needs no thread.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace opconform::ops::model {

class Scheduler {
 public:
  explicit Scheduler(int64_t cores) : cores_(cores) {}

  // Throws what the first core to fail has thrown.
  void Run(std::function<void(int64_t core)> body);
  // Lets other cores run until the condition holds. Returns false if it never can.
  bool WaitUntil(const std::function<bool()>& condition);
  // Lets other cores run for as long as they can.
  void Yield();

 private:
  struct Sleeper {
    std::condition_variable_any wake;
    bool woken = false;
    const std::function<bool()>* condition = nullptr;
  };
  // Unwinds a waiting core after another has failed.
  struct Cancelled {};

  void StartCores();
  void HandOver();
  void Sleep(Sleeper& sleeper);

  int64_t cores_;
  std::function<void(int64_t)> body_;
  std::mutex running_;  // held by the one thread that runs
  int64_t started_ = 0;
  std::deque<Sleeper*> waiting_;
  std::deque<Sleeper*> yielding_;
  std::deque<Sleeper*> ready_;
  Sleeper caller_;
  std::exception_ptr failure_;
  std::vector<std::jthread> threads_;
};

}  // namespace opconform::ops::model
