#include "harness/run/memory_budget.h"

#include <gtest/gtest.h>

#include <future>
#include <optional>

namespace opconform::harness {
namespace {

TEST(MemoryBudgetTest, AShareWaitsUntilItFitsOrIsAlone) {
  for (const int64_t bytes : {7, 100}) {
    MemoryBudget budget(10);
    std::optional<MemoryBudget::Share> first(std::in_place, budget, 6);
    std::optional<MemoryBudget::Share> second(std::in_place, budget, 4);
    const std::future<void> third = std::async(std::launch::async, [&] { MemoryBudget::Share share(budget, bytes); });
    first.reset();
    EXPECT_EQ(third.wait_for(std::chrono::milliseconds(20)), std::future_status::timeout);
    second.reset();
    third.wait();
  }
}

}  // namespace
}  // namespace opconform::harness
