#include "ops/npu/model/scheduler.h"

#include <utility>

namespace opconform::ops::model {

void Scheduler::Run(std::function<void(int64_t)> body) {
  body_ = std::move(body);
  {
    const std::scoped_lock lock(running_);
    StartCores();
    Sleep(caller_);
  }
  threads_.clear();
  if (failure_) std::rethrow_exception(failure_);
}

bool Scheduler::WaitUntil(const std::function<bool()>& condition) {
  Sleeper self{.condition = &condition};
  waiting_.push_back(&self);
  HandOver();
  Sleep(self);
  if (failure_) throw Cancelled();
  return condition();
}

void Scheduler::Yield() {
  Sleeper self;
  yielding_.push_back(&self);
  HandOver();
  Sleep(self);
  if (failure_) throw Cancelled();
}

void Scheduler::StartCores() {
  while (started_ < cores_ && ready_.empty() && !failure_) {
    try {
      body_(started_++);
    } catch (...) {
      if (!failure_) failure_ = std::current_exception();
    }
  }
  HandOver();
}

void Scheduler::HandOver() {
  std::erase_if(waiting_, [&](Sleeper* sleeper) {
    if (!(*sleeper->condition)()) return false;
    ready_.push_back(sleeper);
    return true;
  });
  if (ready_.empty() && started_ < cores_ && !failure_) {
    threads_.emplace_back([this] {
      const std::scoped_lock lock(running_);
      StartCores();
    });
    return;
  }
  if (ready_.empty()) ready_ = std::exchange(yielding_, {});
  if (ready_.empty()) ready_ = std::exchange(waiting_, {});
  Sleeper& next = ready_.empty() ? caller_ : *ready_.front();
  if (!ready_.empty()) ready_.pop_front();
  next.woken = true;
  next.wake.notify_one();
}

void Scheduler::Sleep(Sleeper& sleeper) {
  sleeper.wake.wait(running_, [&] { return sleeper.woken; });
}

}  // namespace opconform::ops::model
