#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "reports/text.h"

namespace opconform::harness {

// The start and the end of a text of any length.
class BoundedLog {
 public:
  void Append(std::string_view text) {
    const std::string_view start = text.substr(0, kHeadBytes - head_.size());
    head_ += start;
    tail_ += text.substr(start.size());
    const size_t excess = tail_.size() - std::min(tail_.size(), kTailBytes);
    tail_.erase(0, excess);
    dropped_ += excess;
  }

  std::string Text() const {
    return dropped_ == 0 ? head_ + tail_ : head_ + "\n[" + reports::Counted(dropped_, "byte") + " left out]\n" + tail_;
  }

 private:
  // Enough for a sanitizer's report up to its shadow map.
  static constexpr size_t kHeadBytes = 7000;
  static constexpr size_t kTailBytes = 2000;

  std::string head_;
  std::string tail_;
  uint64_t dropped_ = 0;
};

}  // namespace opconform::harness
