// A buffer on the device, between guard bytes, with a record of what it should hold.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "harness/base/allocation.h"
#include "harness/device/device_memory.h"

namespace opconform::harness {

struct StrayWrite {
  int64_t first_byte;  // from the start of the storage; negative in the guard before it
  int64_t bytes;       // how many changed
};

class GuardedBuffer {
 public:
  // Uploads the guards, the filler, poison for the outputs, and for the inputs their data or zeros.
  GuardedBuffer(Device& device, Allocation allocation, DeviceMemory memory, bool zeroed, bool is_workspace = false);

  const Allocation& allocation() const { return allocation_; }
  // Of the storage.
  void* Address() const { return allocation_.HasAddress() ? memory_.At(allocation_.storage_begin) : nullptr; }

  // Starts again.
  void Reset(bool zeroed);
  // The same with the data that it last started with.
  void UploadAgain() { Upload(memory_); }
  // The same with the real data, which arrives only when the stream gets to it.
  void ResetInStream(aclrtStream stream);

  // From now on the view may change.
  void BeginWrite(const Tensor& view);
  // What the view now holds is what later calls read, and must stay. Only a shared buffer has later calls.
  void EndWrite(const Tensor& view);
  bool IsBeingWritten() const { return !written_.empty(); }

  // Looks for changes outside the views that are being written.
  std::optional<StrayWrite> FindStrayWrite();

  // The view's elements as they were before the writes in progress, and as they are now. The view must outlive
  // its reader.
  ElementReader Original(const Tensor& view);
  ElementReader Current(const Tensor& view);

 private:
  // A copy of the ranges in use, one after another.
  using Image = std::shared_ptr<std::byte[]>;

  // Of a streamed buffer's one view.
  int64_t ViewBegin() const;
  int64_t ViewEnd() const;
  void Prepare(bool zeroed);
  void Upload(const DeviceMemory& memory);
  void MakeFiller(int64_t begin, std::span<std::byte> bytes) const;
  void MakeElements(const BufferView& view, int64_t first, std::span<std::byte> elements) const;
  // Calls `use(begin, bytes)` with what was uploaded, piece by piece.
  template <typename Use>
  void ForEachPiece(bool with_view, Use use);
  // Calls `use(begin, bytes)` with each range that is in use, and its part of an image.
  template <typename Use>
  void ForEachRange(const Image& image, Use use) const;
  // Where a byte of the allocation lies in an image.
  int64_t InImage(int64_t byte) const;
  // WalkView, with positions in an image.
  template <typename Visit>
  void ForEachElement(const Tensor& view, int64_t first, int64_t count, Visit visit) const;
  Image NewImage() const;
  Image Download() const;
  void CopyView(const Tensor& view, const Image& from, const Image& to) const;
  ElementReader ReaderIn(Image image, const Tensor& view) const;

  Device& device_;
  Allocation allocation_;
  bool is_workspace_;
  // A dense tensor by itself is made and checked a window at a time, so that its size is limited by the device alone.
  // Any other buffer is kept whole on the host.
  bool streamed_;
  bool zeroed_ = false;
  DeviceMemory memory_;
  std::optional<DeviceMemory> staging_;
  std::vector<const Tensor*> written_;
  Bytes cached_;  // the input, if it is streamed but slow to make again
  Image image_;   // unless streamed
};

}  // namespace opconform::harness
