// Each detector of the model, with a small kernel that it must stop.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "ops/npu/model/violation.h"
#include "ops/npu/tests/rig.h"

namespace opconform::ops::model {
namespace {

using namespace AscendC;
using testing::HasSubstr;
using testing::StartsWith;
using InQueue = TQue<TPosition::VECIN, 1>;
using OutQueue = TQue<TPosition::VECOUT, 1>;

constexpr auto kTensorMode = SELMODE::VSEL_TENSOR_TENSOR_MODE;

struct Fault {
  const char* name;
  const char* call;
  const char* rule;
  void (*kernel)(Rig& r);
};

template <typename Queue>
LocalTensor<float> Open(Rig& r, Queue& queue, uint8_t buffers = 1) {
  r.pipe.InitBuffer(queue, buffers, 256);
  return queue.template AllocTensor<float>();
}

void LoadPadded(Rig& r, const LocalTensor<float>& dst, const DataCopyExtParams& bursts,
                const DataCopyPadExtParams<float>& padding = {}) {
  DataCopyPad(dst, r.Global(), bursts, padding);
}

void GatherFrom(Rig& r, const LocalTensor<float>& src, uint32_t offset, uint32_t base = 0) {
  Gather(r.Fresh(), src, r.Holding<uint32_t>({0, offset}), base, 2);
}

// clang-format off
const Fault kFaults[] = {
    {"WriteAfterFree", "Duplicate", rule::kUbLifetime, [](Rig& r) {
       InQueue q; auto t = Open(r, q); q.FreeTensor(t); Duplicate(t, 0.0F, 8); }},
    {"ReadThroughAStaleTensor", "Abs", rule::kUbLifetime, [](Rig& r) {
       InQueue q; auto t = Open(r, q); q.FreeTensor(t); Abs(q.AllocTensor<float>(), t, 8); }},
    {"ReadPastTheEnd", "Abs", rule::kUbBounds, [](Rig& r) { Abs(r.Fresh(2048), r.Holding(), 257); }},
    {"WritePastTheEnd", "Duplicate", rule::kUbBounds, [](Rig& r) { Duplicate(r.Fresh()[8], 0.0F, 249); }},
    {"WriteBeforeTheStart", "Duplicate", rule::kUbBounds, [](Rig& r) { Duplicate(r.Fresh()[-8], 0.0F, 8); }},
    {"ScalarPastTheEnd", "SetValue", rule::kUbBounds, [](Rig& r) { r.Fresh().SetValue(256, 0); }},
    {"ViewPastTheEnd", "Get", rule::kUbBounds, [](Rig& r) { TBuf<> b; r.pipe.InitBuffer(b, 32); b.Get<float>(9); }},
    {"FillerPastTheEnd", "DataCopyPad", rule::kUbBounds, [](Rig& r) { LoadPadded(r, r.Fresh(64), {3, 4, 0, 0, 0}); }},
    {"MisalignedRead", "Abs", rule::kUbAlignment, [](Rig& r) { Abs(r.Fresh(), r.Holding()[1], 8); }},
    {"MisalignedWrite", "DataCopy", rule::kUbAlignment, [](Rig& r) { DataCopy(r.Fresh()[4], r.Global(), 8); }},
    {"ReadOfFreshBytes", "Abs", rule::kUndefinedRead, [](Rig& r) {
       auto t = r.Fresh(); Duplicate(t, 0.0F, 7); Abs(t, t, 8); }},
    {"ReadOfAnEarlierTilesBytes", "Abs", rule::kUndefinedRead, [](Rig& r) {
       OutQueue q; auto t = Open(r, q); Duplicate(t, 0.0F, 8); q.FreeTensor(t);
       t = q.AllocTensor<float>(); Abs(t, t, 8); }},
    {"ReadOfUndefinedPadding", "GetValue", rule::kUndefinedRead, [](Rig& r) {
       auto t = r.Fresh(); LoadPadded(r, t, {1, 4, 0, 0, 0}, {false, 1, 0, 0}); t.GetValue(0); }},
    {"GatherOfFreshBytes", "Gather", rule::kUndefinedRead, [](Rig& r) {
       auto t = r.Fresh(); Duplicate(t, 0.0F, 8); GatherFrom(r, t, 32); }},
    {"StoreOfFreshBytes", "DataCopyPad", rule::kUndefinedRead, [](Rig& r) {
       DataCopyPad(r.Global(), r.Fresh(), DataCopyExtParams(2, 4, 0, 0, 0)); }},
    {"ResultThatNobodyReads", "Duplicate", rule::kUnreadResult, [](Rig& r) {
       auto t = r.Fresh(); Duplicate(t, 0.0F, 8); Duplicate(t, 1.0F, 8); }},

    {"WaitWithoutSet", "WaitFlag", rule::kFlagPairing, [](Rig&) { WaitFlag<HardEvent::V_S>(0); }},
    {"SetWithoutWait", "return", rule::kFlagPairing, [](Rig&) { SetFlag<HardEvent::V_S>(0); }},
    {"SetTwice", "SetFlag", rule::kFlagPairing, [](Rig&) { SetFlag<HardEvent::V_S>(0); SetFlag<HardEvent::V_S>(0); }},
    {"LiteralIdThatAQueueHolds", "SetFlag", rule::kFlagPairing, [](Rig& r) {
       InQueue q; q.EnQue(Open(r, q)); SetFlag<HardEvent::MTE2_V>(EVENT_ID0); }},
    {"BarrierOnTheScalarPipe", "PipeBarrier", rule::kArgument, [](Rig&) { PipeBarrier<PIPE_S>(); }},

    {"Leak", "return", rule::kLeak, [](Rig& r) { InQueue q; Open(r, q); }},
    {"DoubleFree", "FreeTensor", rule::kDoubleFree, [](Rig& r) {
       InQueue q; auto t = Open(r, q); q.FreeTensor(t); q.FreeTensor(t); }},
    {"QueueWithoutInitBuffer", "AllocTensor", rule::kNoBuffer, [](Rig&) { InQueue().AllocTensor<float>(); }},
    {"TensorWithoutBuffer", "Duplicate", rule::kNoBuffer, [](Rig&) { Duplicate(LocalTensor<float>(), 0.0F, 8); }},
    {"QueueOfTheWrongKind", "InitBuffer", rule::kPosition, [](Rig& r) { TQue<TPosition::VECCALC, 1> q; Open(r, q); }},
    {"BufferOfTheCubeUnit", "InitBuffer", rule::kPosition, [](Rig& r) { TBuf<TPosition::A1> b; r.pipe.InitBuffer(b, 32); }},
    {"UnfencedLoadIntoAnOutputQueue", "DataCopy", rule::kMissingSync, [](Rig& r) {
       OutQueue q; auto t = Open(r, q); DataCopy(t, r.Global(), 8); q.EnQue(t); DataCopy(r.Global()[8], q.DeQue<float>(), 8); }},
    {"UseWhileEnqueued", "Duplicate", rule::kQueueState, [](Rig& r) {
       InQueue q; auto t = Open(r, q); q.EnQue(t); Duplicate(t, 0.0F, 8); }},
    {"FreeWhileEnqueued", "FreeTensor", rule::kQueueState, [](Rig& r) {
       InQueue q; auto t = Open(r, q); q.EnQue(t); q.FreeTensor(t); }},
    {"EnqueueTwice", "EnQue", rule::kQueueState, [](Rig& r) { InQueue q; auto t = Open(r, q); q.EnQue(t); q.EnQue(t); }},
    {"DequeueWhenEmpty", "DeQue", rule::kQueueState, [](Rig& r) { InQueue q; Open(r, q); q.DeQue<float>(); }},
    {"TensorOfAnotherQueue", "EnQue", rule::kQueueState, [](Rig& r) { InQueue p, q; Open(r, p); p.EnQue(Open(r, q)); }},

    {"UnifiedBufferExhausted", "InitBuffer", rule::kResources, [](Rig& r) { r.Fresh(196'608); r.Fresh(1); }},
    {"SelectOverItsScratch", "Select", rule::kResources, [](Rig& r) {
       auto t = r.Holding(); r.Fresh(186'400); Select(t, r.Holding<uint8_t>(), t, t, kTensorMode, 64); }},
    {"TooManyBuffers", "InitBuffer", rule::kResources, [](Rig& r) { for (int i = 0; i < 65; ++i) r.Fresh(); }},
    {"TooManyQueueBuffers", "FreeTensor", rule::kResources, [](Rig& r) {
       InQueue q; r.pipe.InitBuffer(q, 9, 32); for (int i = 0; i < 9; ++i) { auto t = q.AllocTensor<float>(); q.FreeTensor(t); } }},
    {"TooManyEventIds", "AllocEventID", rule::kResources, [](Rig& r) {
       for (int i = 0; i < 9; ++i) r.pipe.AllocEventID<HardEvent::V_S>(); }},
    {"EventIdOutOfRange", "SetFlag", rule::kResources, [](Rig&) { SetFlag<HardEvent::V_S>(8); }},
    {"EnqueueBeyondDepth", "EnQue", rule::kResources, [](Rig& r) {
       InQueue q; q.EnQue(Open(r, q, 2)); q.EnQue(q.AllocTensor<float>()); }},
    {"NoFreeBuffer", "AllocTensor", rule::kResources, [](Rig& r) { InQueue q; Open(r, q); q.AllocTensor<float>(); }},
    {"SecondPipe", "TPipe", rule::kResources, [](Rig&) { const TPipe second; }},

    {"ArithmeticOnBfloat16", "Abs", rule::kDtype, [](Rig& r) { auto t = r.Holding<bfloat16_t>(); Abs(t, t, 8); }},
    {"UnsignedAdd", "Adds", rule::kDtype, [](Rig& r) { auto t = r.Holding<uint32_t>(); Adds(t, t, 1U, 8); }},
    {"IntegerDivision", "Div", rule::kDtype, [](Rig& r) { auto t = r.Holding<int32_t>(); Div(t, t, t, 8); }},
    {"AndOn32Bits", "And", rule::kDtype, [](Rig& r) { auto t = r.Holding<int32_t>(); And(t, t, t, 8); }},
    {"OrderOfIntegers", "CompareScalar", rule::kDtype, [](Rig& r) {
       CompareScalar(r.Fresh<uint8_t>(), r.Holding<int32_t>(), 0, CMPMODE::LT, 64); }},
    {"CastWithNoRoute", "Cast", rule::kDtype, [](Rig& r) { Cast(r.Fresh(), r.Holding<int8_t>(), RoundMode::CAST_NONE, 8); }},
    {"CastInTheWrongMode", "Cast", rule::kDtype, [](Rig& r) {
       Cast(r.Fresh<bfloat16_t>(), r.Holding(), RoundMode::CAST_NONE, 8); }},

    {"EmptyBuffer", "InitBuffer", rule::kArgument, [](Rig& r) { r.Fresh(0); }},
    {"NegativeCount", "Duplicate", rule::kArgument, [](Rig& r) { Duplicate(r.Fresh(), 0.0F, -1); }},
    {"ShiftBeyondTheWidth", "ShiftLeft", rule::kArgument, [](Rig& r) {
       auto t = r.Holding<uint32_t>(); ShiftLeft(t, t, 33U, 8); }},
    {"CompareOfPartOfARepeat", "CompareScalar", rule::kArgument, [](Rig& r) {
       CompareScalar(r.Fresh<uint8_t>(), r.Holding(), 0.0F, CMPMODE::LT, 72); }},
    {"SelectInTheWrongMode", "Select", rule::kArgument, [](Rig& r) {
       auto t = r.Holding(); Select(t, r.Holding<uint8_t>(), t, 0.0F, kTensorMode, 64); }},
    {"IndexTooLargeForFloat", "CreateVecIndex", rule::kArgument, [](Rig& r) { CreateVecIndex(r.Fresh<int32_t>(), 1 << 24, 8); }},
    {"CopyThatIsRoundedDown", "DataCopy", rule::kArgument, [](Rig& r) { DataCopy(r.Fresh(), r.Global(), 9); }},
    {"TooManyBursts", "DataCopyPad", rule::kArgument, [](Rig& r) { LoadPadded(r, r.Fresh(), {4096, 4, 0, 0, 0}); }},
    {"BurstTooLong", "DataCopyPad", rule::kArgument, [](Rig& r) { LoadPadded(r, r.Fresh(), {1, 1 << 21, 0, 0, 0}); }},
    {"BurstOfPartOfAnElement", "DataCopyPad", rule::kArgument, [](Rig& r) { LoadPadded(r, r.Fresh(), {1, 6, 0, 0, 0}); }},
    {"PaddingTooWide", "DataCopyPad", rule::kArgument, [](Rig& r) { LoadPadded(r, r.Fresh(), {1, 4, 0, 0, 0}, {true, 0, 9, 0}); }},
    {"PaddingValueFor64Bits", "DataCopyPad", rule::kArgument, [](Rig& r) {
       DataCopyPad(r.Fresh<int64_t>(), r.Global<int64_t>(), {1, 8, 0, 0, 0}, {true, 1, 0, 7}); }},
    {"GatherWithAMisalignedBase", "Gather", rule::kArgument, [](Rig& r) { GatherFrom(r, r.Holding(), 0, 2); }},
    {"GatherByIndexNotOffset", "Gather", rule::kArgument, [](Rig& r) { GatherFrom(r, r.Holding(), 1); }},
    {"GatherPastTheEnd", "Gather", rule::kUbBounds, [](Rig& r) { GatherFrom(r, r.Holding(), 1024); }},
    {"GatherOfTooManyRepeats", "Gather", rule::kArgument, [](Rig& r) {
       Gather(r.Fresh(65'536), r.Holding(), r.Fresh<uint32_t>(65'536), 0, 16'321); }},

    {"PartialOverlap", "Abs", rule::kOperandOverlap, [](Rig& r) { auto t = r.Holding(); Abs(t[8], t, 16); }},
    {"WideningInPlace", "Cast", rule::kOperandOverlap, [](Rig& r) {
       auto t = r.Holding<half>(); Cast(t.ReinterpretCast<float>(), t, RoundMode::CAST_NONE, 16); }},
    {"GatherInPlace", "Gather", rule::kOperandOverlap, [](Rig& r) {
       auto t = r.Holding(); Gather(t, t, r.Holding<uint32_t>(), 0, 8); }},
    {"DivisionAcrossRepeats", "Div", rule::kOperandOverlap, [](Rig& r) {
       auto t = r.Holding(); Div(t, r.Holding(), t, 64, 2, {1, 1, 1, 0, 8, 0}); }},
    {"SumThatChasesItself", "Add", rule::kOperandOverlap, [](Rig& r) { auto t = r.Holding(); Add(t[64], r.Holding(), t, 64, 2, {}); }},
    {"BrcbInPlace", "Brcb", rule::kOperandOverlap, [](Rig& r) { auto t = r.Holding(); Brcb(t, t, 2, {}); }},
    {"BrcbWithNoBlockStride", "Brcb", rule::kArgument, [](Rig& r) { Brcb(r.Fresh(), r.Holding(), 1, {0, 8}); }},
    {"NoBlockStride", "Abs", rule::kArgument, [](Rig& r) { Abs(r.Fresh(), r.Holding(), 9, 1, {0, 1, 8, 8}); }},
    {"RepeatsThatWrap", "Duplicate", rule::kArgument, [](Rig& r) { Duplicate(r.Fresh(), 0.0F, 8, 256, 1, 0); }},
    {"ReductionOfTooManyRepeats", "WholeReduceSum", rule::kArgument, [](Rig& r) {
       WholeReduceSum(r.Fresh(), r.Holding(), 8, 256, 1, 1, 0); }},
    {"MisalignedBlockSums", "BlockReduceSum", rule::kUbAlignment, [](Rig& r) {
       BlockReduceSum(r.Fresh()[4], r.Holding(), 1, 64, 1, 1, 8); }},
    {"MisalignedValueAndIndex", "WholeReduceMax", rule::kUbAlignment, [](Rig& r) {
       WholeReduceMax(r.Fresh()[1], r.Holding(), 64, 1, 1, 1, 8); }},
    {"CopyWithTooLongAStride", "Copy", rule::kArgument, [](Rig& r) { Copy(r.Fresh(), r.Holding(), 8, 1, {1, 1, 4096, 8}); }},
    {"PatternOfAnotherWidth", "GatherMask", rule::kDtype, [](Rig& r) {
       uint64_t kept = 0; GatherMask(r.Fresh(), r.Holding(), r.Holding<uint16_t>(), false, 0, {1, 1, 8, 8}, kept); }},
    {"ScalarCastThatTruncates", "Cast", rule::kDtype, [](Rig&) { ScalarCast<float, int32_t, RoundMode::CAST_TRUNC>(1); }},
    {"CastsThatWrap", "SetSaturationFlag", rule::kUnsupported, [](Rig&) { SetSaturationFlag<SaturationMode::CAST>(false); }},
    {"AtomicScalarStore", "SetValue", rule::kUnsupported, [](Rig& r) {
       SetStoreAtomicConfig<AtomicDtype::ATOMIC_F32, AtomicOp::ATOMIC_SUM>(); r.Global().SetValue(0, 1); }},
    {"NzWithNoStride", "DataCopy", rule::kArgument, [](Rig& r) { DataCopy(r.Fresh(), r.Global(), Nd2NzParams(1, 1, 8, 0, 8, 0, 1, 1)); }},
    {"NzOfPartOfAStrip", "DataCopy", rule::kArgument, [](Rig& r) { DataCopy(r.Global(), r.Holding(), Nz2NdParamsFull(1, 1, 8, 1, 1, 8, 1)); }},
    {"SliceOfPartOfABurst", "DataCopy", rule::kArgument, [](Rig& r) {
       const SliceInfo slice{0, 9, 0, 1, 16}; DataCopy(r.Fresh(), r.Global(), &slice, &slice); }},
    {"PoolWithoutInitBufPool", "InitBuffer", rule::kNoBuffer, [](Rig&) { TBuf<> b; TBufPool<TPosition::LCM>().InitBuffer(b, 32); }},
    {"PoolExhausted", "InitBuffer", rule::kResources, [](Rig& r) {
       TBufPool<TPosition::LCM> p; r.pipe.InitBufPool(p, 32); TBuf<> b; p.InitBuffer(b, 33); }},
    {"PoolWithTooManyBuffers", "InitBuffer", rule::kResources, [](Rig& r) {
       TBufPool<TPosition::LCM> p; r.pipe.InitBufPool(p, 256); InQueue q; p.InitBuffer(q, 5, 32); }},
    {"MisalignedStaticTensor", "LocalTensor", rule::kUbAlignment, [](Rig&) { LocalTensor<float>(TPosition::VECIN, 4, 8); }},
    {"StaticTensorsWithoutAFlag", "Abs", rule::kMissingSync, [](Rig& r) {
       const LocalTensor<float> a(TPosition::VECIN, 0, 16), b(TPosition::VECIN, 32, 8); DataCopy(a, r.Global(), 16); Abs(b, b, 8); }},
    {"TensorAfterReset", "Abs", rule::kUbLifetime, [](Rig& r) { auto t = r.Holding(); r.pipe.Reset(); Abs(t, t, 8); }},
    {"LoadPastTheAllocation", "DataCopy", rule::kGmBounds, [](Rig& r) { DataCopy(r.Fresh(), r.Global()[1017], 8); }},
    {"StoreBeforeTheAllocation", "DataCopy", rule::kGmBounds, [](Rig& r) { DataCopy(r.Global()[-1], r.Holding(), 8); }},
    {"LoadPastTheDeclaredSize", "DataCopy", rule::kGmBounds, [](Rig& r) {
       GlobalTensor<float> g; g.SetGlobalBuffer(static_cast<float*>(r.global), 7); DataCopy(r.Fresh(), g, 8); }},
    {"LoadFromHostMemory", "GetValue", rule::kGmBounds, [](Rig&) {
       float host = 0; GlobalTensor<float> g; g.SetGlobalBuffer(&host); g.GetValue(0); }},
    {"LoadOfWhatTheScalarCacheHolds", "DataCopy", rule::kMissingSync, [](Rig& r) {
       r.Global().SetValue(0, 1); PipeBarrier<PIPE_ALL>(); DataCopy(r.Fresh(), r.Global(), 8); }},
};
// clang-format on

TEST(Violations, NameTheKernelCoreCallAndRule) {
  for (const Fault& fault : kFaults) {
    EXPECT_THAT(Verdict(fault.kernel),
                StartsWith(fmt::format("kernel sample, core 0, call {}: [{}] ", fault.call, fault.rule)))
        << fault.name;
  }
}

// Two steps on the same bytes, and the one thing that orders them.
struct Hazard {
  const char* remedy;
  void (*first)(Rig& r, const LocalTensor<float>& t);
  void (*sync)(Rig& r);
  void (*second)(Rig& r, const LocalTensor<float>& t);
  bool automatic;  // The compiler's auto-sync inserts it.
};

void LoadTile(Rig& r, const LocalTensor<float>& t) { DataCopy(t, r.Global(), 16); }
void LoadPart(Rig& r, const LocalTensor<float>& t) { DataCopy(t, r.Global(), 8); }
void LoadElsewhere(Rig& r, const LocalTensor<float>& t) { DataCopy(t[64], r.Global(), 8); }
void StoreTile(Rig& r, const LocalTensor<float>& t) { DataCopy(r.Global(), t, 16); }
void Update(Rig&, const LocalTensor<float>& t) { Abs(t, t, 16); }
void Consume(Rig&, const LocalTensor<float>& t) { Abs(t[64], t, 16); }
void Peek(Rig&, const LocalTensor<float>& t) { t.GetValue(0); }
void Poke(Rig&, const LocalTensor<float>& t) { t.SetValue(0, 1); }

template <HardEvent kEvent>
void Flag(Rig& r) {
  r.Sync<kEvent>();
}
template <pipe_t kPipe>
void Fence(Rig&) {
  PipeBarrier<kPipe>();
}

const Hazard kHazards[] = {
    {"MTE2_V", LoadTile, Flag<HardEvent::MTE2_V>, Update, false},
    {"V_MTE2", Consume, Flag<HardEvent::V_MTE2>, LoadTile, false},
    {"V_MTE3", Update, Flag<HardEvent::V_MTE3>, StoreTile, false},
    {"MTE3_V", StoreTile, Flag<HardEvent::MTE3_V>, Update, false},
    {"MTE2_MTE3", LoadTile, Flag<HardEvent::MTE2_MTE3>, StoreTile, false},
    {"MTE2_MTE3", LoadElsewhere, Flag<HardEvent::MTE2_MTE3>, StoreTile, false},
    {"MTE3_MTE2", StoreTile, Flag<HardEvent::MTE3_MTE2>, LoadElsewhere, false},
    {"<PIPE_MTE2>", LoadTile, Fence<PIPE_MTE2>, LoadPart, false},
    {"<PIPE_MTE3>", StoreTile, Fence<PIPE_MTE3>, StoreTile, false},
    {"<PIPE_V>", Update, Fence<PIPE_V>, Update, true},
    {"<PIPE_V>", Consume, Fence<PIPE_V>, Update, true},
    {"V_S", Update, Flag<HardEvent::V_S>, Peek, true},
    {"S_V", Poke, Flag<HardEvent::S_V>, Update, true},
    {"MTE2_S", LoadTile, Flag<HardEvent::MTE2_S>, Peek, true},
    {"S_MTE2", Peek, Flag<HardEvent::S_MTE2>, LoadTile, true},
    {"MTE3_S", StoreTile, Flag<HardEvent::MTE3_S>, Poke, true},
    {"S_MTE3", Poke, Flag<HardEvent::S_MTE3>, StoreTile, true},
};

TEST(Violations, EveryPairOfPipesNeedsItsOwnSync) {
  for (const Hazard& hazard : kHazards) {
    SCOPED_TRACE(hazard.remedy);
    const auto verdict = [&](bool sync, const char* options) {
      const auto kernel = [&](Rig& r) {
        const auto t = r.Holding();
        hazard.first(r, t);
        if (sync) hazard.sync(r);
        hazard.second(r, t);
      };
      return Verdict(kernel, options);
    };
    EXPECT_EQ(verdict(true, "no-auto-sync"), "");
    EXPECT_THAT(verdict(false, "no-auto-sync"), AllOf(HasSubstr(rule::kMissingSync), HasSubstr(hazard.remedy)));
    EXPECT_EQ(verdict(false, "").empty(), hazard.automatic);
  }
}

TEST(Violations, AFlagOrdersOnlyWhatCameBeforeItsSet) {
  const auto kernel = [](Rig& r) {
    const auto t = r.Fresh();
    SetFlag<HardEvent::MTE2_V>(0);
    LoadTile(r, t);
    WaitFlag<HardEvent::MTE2_V>(0);
    Update(r, t);
  };
  EXPECT_THAT(Verdict(kernel), HasSubstr(rule::kMissingSync));
}

TEST(Violations, TQueSyncOrdersOnlyItsOwnTwoPipes) {
  const auto verdict = [](auto sync) {
    return Verdict([&](Rig& r) {
      const auto t = r.Fresh();
      DataCopy<float>(t, r.Global(), 8);
      sync.SetFlag(0);
      sync.WaitFlag(0);
      DataCopy<float>(r.Global()[8], t, 8);
    });
  };
  EXPECT_THAT(verdict(TQueSync<PIPE_MTE2, PIPE_MTE3>()), testing::Not(HasSubstr("[")));
  EXPECT_THAT(verdict(TQueSync<PIPE_V, PIPE_MTE3>()), HasSubstr(rule::kMissingSync));
}

TEST(Violations, AnInputQueueDoesNotOrderACopyOut) {
  const auto kernel = [](Rig& r) {
    InQueue queue;
    const auto t = Open(r, queue);
    LoadTile(r, t);
    queue.EnQue(t);
    StoreTile(r, queue.DeQue<float>());
  };
  EXPECT_THAT(Verdict(kernel), HasSubstr("MTE2_MTE3"));
}

TEST(Violations, CoresMayInterleaveTheirWritesButNotOverlap) {
  const auto store_every_other = [](uint32_t step) {
    return [step](Rig& r) {
      DataCopyPad(r.Global()[step * GetBlockIdx()], r.Holding(), DataCopyExtParams(8, 4, 0, 4, 0));
    };
  };
  EXPECT_EQ(Verdict(store_every_other(1), "", 2), "");
  EXPECT_THAT(Verdict(store_every_other(14), "", 2),
              StartsWith("kernel sample, core 1, call DataCopyPad: [core-race]"));
}

TEST(Violations, ACoreMayNotReadWhatAnotherWrites) {
  for (const int writer : {0, 1}) {
    const auto kernel = [=](Rig& r) { (GetBlockIdx() == writer ? StoreTile : LoadTile)(r, r.Holding()); };
    EXPECT_THAT(Verdict(kernel, "", 2), HasSubstr(rule::kCoreRace));
  }
}

TEST(Violations, ScalarStoresClashWithinACacheLine) {
  EXPECT_THAT(Verdict([](Rig& r) { r.Global().SetValue(GetBlockIdx() * 15, 0); }, "", 2), HasSubstr(rule::kCoreRace));
  EXPECT_EQ(Verdict([](Rig& r) { r.Global().SetValue(GetBlockIdx() * 16, 0); }, "", 2), "");
}

TEST(Violations, TooManyCores) {
  EXPECT_EQ(Verdict([](Rig&) {}, "cores=40", 40), "");
  EXPECT_THAT(Verdict([](Rig&) {}, "cores=40", 41), HasSubstr(rule::kResources));
}

}  // namespace
}  // namespace opconform::ops::model
