// Runs small kernels, written in place, on the model with one allocation of global memory.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "kernel_operator.h"
#include "ops/npu/model/device.h"

namespace opconform::ops::model {

// What a test's kernel starts with.
struct Rig {
  static constexpr uint32_t kGlobalBytes = 4096;

  // A buffer of its own, which holds no values.
  template <typename T = float>
  AscendC::LocalTensor<T> Fresh(uint32_t bytes = 1024) {
    AscendC::TBuf<AscendC::TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, bytes);
    return buffer.Get<T>();
  }

  // A buffer that starts with `values` and goes on with zeros, all safely written.
  template <typename T = float>
  AscendC::LocalTensor<T> Holding(const std::vector<T>& values = {}) {
    const auto tensor = Fresh<T>();
    for (uint32_t i = 0; i < tensor.GetSize(); ++i) tensor.SetValue(i, i < values.size() ? values[i] : T{});
    for (uint32_t i = 0; i < tensor.GetSize(); ++i) tensor.GetValue(i);  // so that it may be overwritten
    AscendC::PipeBarrier<PIPE_ALL>();
    return tensor;
  }

  template <typename T = float>
  AscendC::GlobalTensor<T> Global() const {
    AscendC::GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(static_cast<T*>(global));
    return tensor;
  }

  template <AscendC::HardEvent kEvent>
  void Sync() {
    AscendC::SetFlag<kEvent>(pipe.FetchEventID(kEvent));
    AscendC::WaitFlag<kEvent>(pipe.FetchEventID(kEvent));
  }

  void* global;  // Byte i starts as i % 256.
  AscendC::TPipe pipe;
};

template <typename T>
std::vector<T> Values(const AscendC::LocalTensor<T>& tensor, uint32_t count) {
  std::vector<T> values(count);
  for (uint32_t i = 0; i < count; ++i) values[i] = tensor.GetValue(i);
  return values;
}

template <typename T>
std::vector<T> At(const AscendC::LocalTensor<T>& tensor, std::initializer_list<uint32_t> indices) {
  std::vector<T> values;
  for (const uint32_t index : indices) values.push_back(tensor.GetValue(index));
  return values;
}

// 0, 1, 2 and so on.
template <typename T = float>
std::vector<T> Ascending(int count) {
  std::vector<T> values;
  values.reserve(count);
  for (int i = 0; i < count; ++i) values.push_back(static_cast<T>(i));
  return values;
}

inline std::vector<Counts> RunOnRig(const std::function<void(Rig&)>& kernel, const char* options = "", int cores = 1) {
  DeviceMemory memory;
  void* global = memory.Allocate(Rig::kGlobalBytes);
  std::byte* bytes = memory.Map(global, Rig::kGlobalBytes);
  for (uint32_t i = 0; i < Rig::kGlobalBytes; ++i) bytes[i] = static_cast<std::byte>(i);
  return Launch("sample", cores, memory, Options::Parse(options), [&] {
    Rig rig{global};
    kernel(rig);
  });
}

// The violation's message, or nothing if the kernel passes.
inline std::string Verdict(const std::function<void(Rig&)>& kernel, const char* options = "", int cores = 1) {
  try {
    RunOnRig(kernel, options, cores);
    return "";
  } catch (const Violation& violation) {
    return violation.what();
  }
}

inline std::string RuleBrokenBy(const std::function<void(Rig&)>& kernel) {
  const std::string verdict = Verdict(kernel);
  const size_t open = verdict.rfind('[') + 1;
  return verdict.substr(open, verdict.find(']', open) - open);
}

}  // namespace opconform::ops::model
