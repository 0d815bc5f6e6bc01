// The model as it judges a user's kernel: what is irregular is a warning, and an undefined lane fails only where it
// matters.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "ops/npu/tests/rig.h"

namespace opconform::ops::model {
namespace {

using namespace AscendC;
using testing::ElementsAre;
using testing::IsEmpty;

// The rules of the warnings, and then that of the failure with a "!". Global memory is an output of `used` bytes.
std::vector<std::string> Lenient(const std::function<void(Rig&)>& kernel, uint64_t used = Rig::kGlobalBytes,
                                 const char* options = "", int64_t cores = 1) {
  std::vector<std::byte> bytes(Rig::kGlobalBytes);
  std::vector<DeviceMemory::Content> contents(used);
  DeviceMemory memory;
  memory.Add({reinterpret_cast<uint64_t>(bytes.data()), bytes.size(), bytes.data(), nullptr,
              DeviceMemory::Role::kOutput, "y", used, contents.data()});
  Warnings warnings;
  std::string failure;
  const auto run = [&] {
    Rig rig{bytes.data()};
    kernel(rig);
  };
  try {
    Launch("sample", cores, memory, Options::Parse(options, false), run, &warnings);
  } catch (const Violation& violation) {
    failure = std::string("!") + violation.diagnostic().rule;
  }
  std::vector<std::string> rules;
  rules.reserve(warnings.irregular.size() + 1);
  for (const Diagnostic& warning : warnings.irregular) rules.emplace_back(warning.rule);
  if (!failure.empty()) rules.push_back(failure);
  return rules;
}

// Computes on 64 lanes of which 8 are defined, and stores some.
std::function<void(Rig&)> StoringLanes(uint32_t count) {
  return [=](Rig& r) {
    const auto lanes = r.Fresh();
    Duplicate(lanes, 1.0F, 8);
    Exp(lanes, lanes, 64);
    r.Sync<HardEvent::V_MTE3>();
    DataCopy(r.Global(), lanes, count);
  };
}

TEST(Lenient, UndefinedLanesFailOnlyInAnOutputElement) {
  EXPECT_THAT(Lenient(StoringLanes(8)), IsEmpty());
  EXPECT_THAT(Lenient(StoringLanes(16)), ElementsAre("!undefined-read"));
  EXPECT_THAT(Lenient(StoringLanes(16), 32), ElementsAre("gm-padding"));
  EXPECT_THROW(RunOnRig(StoringLanes(8)), Violation);
}

TEST(Lenient, AnUndefinedIndexFails) {
  EXPECT_THAT(Lenient([](Rig& r) { Gather(r.Fresh(), r.Holding(), r.Fresh<uint32_t>(), 0, 8); }),
              ElementsAre("!undefined-read"));
}

TEST(Lenient, AnUndefinedLaneSpreadsThroughAReduction) {
  const auto summing = [](int32_t count) {
    return [=](Rig& r) {
      const auto lanes = r.Fresh();
      const auto sum = r.Fresh();
      Duplicate(lanes, 1.0F, 8);
      ReduceSum(sum, lanes, r.Fresh(), count);
      PipeBarrier<PIPE_ALL>();
      DataCopyPad(r.Global(), sum, DataCopyExtParams(1, 4, 0, 0, 0));
    };
  };
  EXPECT_THAT(Lenient(summing(8)), IsEmpty());
  EXPECT_THAT(Lenient(summing(9)), ElementsAre("!undefined-read"));
}

TEST(Lenient, ABufferMayCrossTheEndIfThatPartIsNotUsed) {
  const auto filling = [](int32_t count) {
    return [=](Rig& r) {
      r.Fresh(196'608 - 32);
      Duplicate(r.Fresh(), 1.0F, count);
    };
  };
  EXPECT_THAT(Lenient(filling(8)), ElementsAre("resources"));
  EXPECT_THAT(Lenient(filling(9)), ElementsAre("resources", "!resources"));
}

TEST(Lenient, AnOverrunCanBeReadBackButSpoilsTheNextBuffer) {
  const auto storing = [](bool the_next) {
    return [=](Rig& r) {
      const auto first = r.Fresh(32);
      const auto next = the_next ? r.Holding() : first[8];
      Duplicate(first, 1.0F, 16);
      r.Sync<HardEvent::V_MTE3>();
      DataCopy(r.Global(), next, 8);
    };
  };
  EXPECT_THAT(Lenient(storing(false)), ElementsAre("ub-bounds"));
  EXPECT_THAT(Lenient(storing(true)), ElementsAre("ub-bounds", "!undefined-read"));
}

TEST(Lenient, TooLittleScratchFailsEvenInTheLastBuffer) {
  const auto reducing = [](uint32_t scratch_bytes, bool with_index) {
    return [=](Rig& r) {
      const auto lanes = r.Fresh(2048);
      Duplicate(lanes, 1.0F, 512);
      ReduceMax(lanes, lanes, r.Fresh(scratch_bytes), 512, with_index);
    };
  };
  EXPECT_THAT(Lenient(reducing(64, false)), IsEmpty());
  EXPECT_THAT(Lenient(reducing(32, false)), ElementsAre("!ub-bounds"));
  EXPECT_THAT(Lenient(reducing(96, true)), IsEmpty());
  EXPECT_THAT(Lenient(reducing(64, true)), ElementsAre("!ub-bounds"));
}

TEST(Lenient, AndOnBytesCoversTwiceItsCount) {
  const auto conjoin = [](Rig& r) {
    const auto bytes = r.Holding<uint8_t>({7, 7, 7, 7, 7});
    And(bytes, bytes, r.Holding<uint8_t>({1, 2, 3, 4, 5}), 2);
    EXPECT_THAT(Values(bytes, 5), ElementsAre(1, 2, 3, 4, 7));
  };
  EXPECT_THAT(Lenient(conjoin), ElementsAre("dtype"));
}

TEST(Lenient, AMissingSyncThatTimingHidesIsAWarning) {
  using Step = void (*)(Rig&, const LocalTensor<float>&);
  const Step poke = [](Rig&, const LocalTensor<float>& t) { t.SetValue(0, t.GetValue(0)); };
  const Step consume = [](Rig& r, const LocalTensor<float>& t) { Abs(r.Fresh(), t, 8); };
  const Step update = [](Rig&, const LocalTensor<float>& t) { Abs(t, t, 8); };
  const Step fill = [](Rig&, const LocalTensor<float>& t) { Duplicate(t, 0.0F, 8); };
  const Step flag = [](Rig& r, const LocalTensor<float>&) { r.Sync<HardEvent::S_V>(); };
  const auto verdict = [](std::initializer_list<Step> steps) {
    const auto kernel = [&](Rig& r) {
      const auto t = r.Holding();
      for (const Step step : steps) step(r, t);
    };
    return Lenient(kernel, Rig::kGlobalBytes, "no-auto-sync");
  };
  EXPECT_THAT(verdict({poke, consume}), ElementsAre("missing-sync"));
  EXPECT_THAT(verdict({consume, update}), ElementsAre("missing-sync"));
  EXPECT_THAT(verdict({fill, fill}), ElementsAre("missing-sync", "unread-result"));
  EXPECT_THAT(verdict({update, flag, consume}), ElementsAre("missing-sync"));
  EXPECT_THAT(verdict({flag, update, consume}), ElementsAre("!missing-sync"));
  EXPECT_THAT(verdict({update, poke}), ElementsAre("!missing-sync"));
}

TEST(Lenient, AWriteDuringACopyFailsOnlyIfItChangesAByteOfIt) {
  const auto verdict = [](const std::vector<float>& addends) {
    return Lenient([=](Rig& r) {
      const auto ones = r.Holding<float>({1, 1, 1, 1, 1, 1, 1, 1});
      DataCopy(r.Global(), ones, 8);
      for (const float addend : addends) Maxs(ones, ones, addend, 16);
    });
  };
  EXPECT_THAT(verdict({1}), ElementsAre("missing-sync"));
  EXPECT_THAT(verdict({2}), ElementsAre("!missing-sync"));
  EXPECT_THAT(verdict({1, 2}), ElementsAre("missing-sync", "!missing-sync"));
}

TEST(Lenient, TwoCoresMayWriteTheSameValuesWhateverElseTheirCopiesChange) {
  const auto verdict = [](float shared) {
    const auto kernel = [=](Rig& r) {
      if (block_idx == 0) return DataCopy(r.Global(), r.Holding(), 8);
      DataCopy(r.Global()[16], r.Holding(), 8);
      PipeBarrier<PIPE_ALL>();
      DataCopy(r.Global(), r.Holding<float>({shared, 0, 0, 0, 0, 0, 0, 0, 5}), DataCopyParams{2, 1, 0, 1});
    };
    return Lenient(kernel, Rig::kGlobalBytes, "", 2);
  };
  EXPECT_THAT(verdict(0), ElementsAre("core-race"));
  EXPECT_THAT(verdict(1), ElementsAre("!core-race"));
}

TEST(Lenient, ASourceMayRunOnIntoTheDestination) {
  const auto kernel = [](Rig& r) {
    const auto source = r.Holding();
    Abs(r.Fresh(2048), source, 264);
  };
  EXPECT_THAT(Lenient(kernel), ElementsAre("ub-bounds"));
}

TEST(Lenient, ALoopThatDoesNotAdvanceIsStoppedInItsLine) {
  const auto spin = [](Rig& r) {
    const auto tile = r.Holding();
    for (;;) DataCopy(r.Global(), tile, 8);
  };
  EXPECT_THAT(Verdict(spin), testing::ContainsRegex("deadlock.*does not advance.*lenient_test.cpp:"));
}

TEST(Lenient, OverItsBudgetALaunchRunsItsFirstAndLastCores) {
  const auto cores_run = [](int64_t budget, bool waits) {
    std::vector<int64_t> cores;
    Warnings warnings;
    const auto kernel = [&] {
      cores.push_back(block_idx);
      Rig rig{nullptr};
      Duplicate(rig.Fresh(), 0.0F, 8);
      if (waits) SyncAll();
    };
    Launch("sample", 8, DeviceMemory(), {.budget = budget}, kernel, &warnings);
    EXPECT_EQ(warnings.left_cores_out, cores.size() < 8);
    return cores;
  };
  EXPECT_THAT(cores_run(1, false), ElementsAre(0, 1, 7));
  EXPECT_THAT(cores_run(1, true), ElementsAre(0, 1, 7));
  EXPECT_THAT(cores_run(3, false), testing::SizeIs(8));
}

TEST(Lenient, AFlagMayBeSetTwiceUnlessABarrierWaitsForBoth) {
  const auto setting = [](bool barrier, int waits) {
    return [=](Rig&) {
      SetFlag<HardEvent::MTE2_V>(0);
      SetFlag<HardEvent::MTE2_V>(0);
      if (barrier) PipeBarrier<PIPE_ALL>();
      for (int i = 0; i < waits; ++i) WaitFlag<HardEvent::MTE2_V>(0);
    };
  };
  EXPECT_THAT(Lenient(setting(false, 2)), ElementsAre("flag-pairing"));
  EXPECT_THAT(Lenient(setting(false, 1)), ElementsAre("flag-pairing", "!flag-pairing"));
  EXPECT_THAT(Lenient(setting(true, 2)), ElementsAre("flag-pairing", "!flag-pairing"));
  const auto destroying = [&](Rig& r) {
    setting(false, 0)(r);
    r.pipe.Destroy();
  };
  EXPECT_THAT(Lenient(destroying), ElementsAre("flag-pairing", "!flag-pairing"));
}

TEST(Lenient, AFreedBufferKeepsItsValuesOnlyForAKernelThatReadsThemFirst) {
  const auto reusing = [](int32_t rewritten) {
    return [=](Rig& r) {
      TQue<TPosition::VECOUT, 1> queue;
      r.pipe.InitBuffer(queue, 1, 32);
      auto tensor = queue.AllocTensor<float>();
      Duplicate(tensor, 1.0F, 8);
      queue.FreeTensor(tensor);
      tensor = queue.AllocTensor<float>();
      Duplicate(tensor, 2.0F, rewritten);
      r.Sync<HardEvent::V_MTE3>();
      DataCopy(r.Global(), tensor, 8);
      queue.FreeTensor(tensor);
    };
  };
  EXPECT_THAT(Lenient(reusing(0)), ElementsAre("ub-lifetime"));
  EXPECT_THAT(Lenient(reusing(7)), ElementsAre("!undefined-read"));
}

TEST(Lenient, ARowMayBeBroadcastInPlace) {
  const auto broadcast = [](Rig& r) {
    const auto t = r.Holding<float>({3});
    const uint32_t from[] = {1, 8};
    const uint32_t to[] = {16, 8};
    Broadcast<float, 2, 0>(t, t, to, from);
    EXPECT_EQ(t.GetValue(120), 3);
  };
  EXPECT_THAT(Lenient(broadcast), ElementsAre("operand-overlap"));
}

TEST(Lenient, ASecondPipeStartsAtTheFirstByteAndACopyDoesNot) {
  const auto two_pipes = [](Rig& r) {
    const float* first = r.Fresh().GetPhyAddr();
    TPipe second;
    TBuf<> buffer;
    second.InitBuffer(buffer, 32);
    EXPECT_EQ(buffer.Get<float>().GetPhyAddr(), first);
    second = r.pipe;
    second.InitBuffer(buffer, 32);
    EXPECT_EQ(buffer.Get<float>().GetPhyAddr(), first + 256);
  };
  EXPECT_THAT(Lenient(two_pipes), ElementsAre("resources"));
}

TEST(Lenient, ADeadStoreIsAWarning) {
  const auto store_twice = [](Rig& r) {
    const auto lanes = r.Fresh();
    Duplicate(lanes, 1.0F, 8);
    Duplicate(lanes, 2.0F, 8);
  };
  EXPECT_THAT(Lenient(store_twice), ElementsAre("unread-result"));
}

TEST(Lenient, DataCopyPadMovesPartOfAnElement) {
  const auto store_one_byte = [](Rig& r) {
    DataCopyPad(r.Global<uint16_t>(), r.Holding<uint16_t>({0x1234}), DataCopyExtParams(1, 1, 0, 0, 0));
    PipeBarrier<PIPE_ALL>();
    EXPECT_EQ(r.Global<uint8_t>().GetValue(0), 0x34);
  };
  EXPECT_THAT(Lenient(store_one_byte), ElementsAre("argument"));
}

TEST(Lenient, ATensorMayBeEnqueuedAgain) {
  const auto enqueue_twice = [](Rig& r) {
    TQue<TPosition::VECIN, 1> queue;
    r.pipe.InitBuffer(queue, 1, 256);
    queue.EnQue(queue.AllocTensor<float>());
    queue.EnQue(queue.DeQue<float>());
    auto tensor = queue.DeQue<float>();
    queue.FreeTensor(tensor);
  };
  EXPECT_THAT(Lenient(enqueue_twice), IsEmpty());
}

}  // namespace
}  // namespace opconform::ops::model
