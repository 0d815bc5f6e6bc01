// A tensor on the device, laid out so that a stray write shows:
//
//   | guard | storage: the view, with filler around and between its elements | slack | guard |
//
// The slack is the rounding to 32 bytes and the 32 more that the vendor's allocator adds. Kernels may touch it, so it
// is not checked; a write just past a view is caught by cases that declare a larger storage.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "harness/cases/case.h"
#include "harness/judge/evidence.h"
#include "harness/target/device.h"

namespace opconform::harness {

struct StrayWrite {
  int64_t first_byte;  // from the start of the storage; negative in the guard before it
  int64_t bytes;       // how many changed
};

class GuardedTensor {
 public:
  enum class Role { kInput, kOutput, kWorkspace };

  // Uploads the guards, the filler, and the input's data or the poison of an output or workspace.
  GuardedTensor(Device& device, Tensor tensor, Role role);

  // How much memory a tensor takes on the device, and beside it on the host.
  static int64_t Footprint(const Tensor& tensor);

  void* Address() const { return memory_.At(storage_begin_); }
  const Tensor& tensor() const { return tensor_; }

  // Starts again with other data.
  void Refill(const Data& data);
  // The same, but the data arrives only when the stream gets to it.
  void RefillInStream(const Data& data, aclrtStream stream);

  // Looks for changes outside the view, and inside it too unless it was meant to be written.
  std::optional<StrayWrite> FindStrayWrite(bool view_is_written);

  // The view's elements as they were uploaded, and as they are now.
  ElementReader Original();
  ElementReader Current();

 private:
  // A dense view is made and checked a window at a time, so that its size is limited by the device alone. Any other
  // is kept whole on the host.
  bool IsStreamed() const { return streamed_; }
  int64_t ViewBegin() const;
  int64_t ViewEnd() const;
  void Prepare(const Data& data);
  void Upload(DeviceMemory& memory);
  void PaintFiller(int64_t begin, std::span<std::byte> bytes) const;
  void PaintView(int64_t first, std::span<std::byte> elements) const;
  // Calls `use(begin, bytes)` with what was uploaded, piece by piece.
  template <typename Use>
  void ForEachPiece(bool with_view, Use use);
  Bytes Gather(const Bytes& image) const;

  Device& device_;
  Tensor tensor_;
  Role role_;
  int element_size_;
  bool streamed_;
  int64_t storage_begin_;
  int64_t storage_end_;
  int64_t size_;
  DeviceMemory memory_;
  std::unique_ptr<DeviceMemory> staging_;
  Bytes drawn_;  // the input, if it is streamed but slow to make again
  Bytes image_;  // of the whole allocation, unless streamed
};

}  // namespace opconform::harness
