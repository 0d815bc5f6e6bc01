// A kernel's arguments in memory of their own: each tensor packed, with the padding that the vendor's allocator adds.
#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "ops/npu/framework/launch.h"
#include "ops/npu/model/device.h"

namespace opconform::ops::framework {

// Its elements, side by side.
std::vector<std::byte> Packed(const View& view);

class Staging {
 public:
  // Whatever holds no value starts as `garbage`. The views must outlive it.
  Staging(const Tiling& tiling, const Views& views, std::byte garbage);

  const model::DeviceMemory& memory() const { return memory_; }
  // The inputs, the outputs, the outputs' shapes if the kernel computes any, the workspace and the tiling data.
  uint8_t* const* arguments() const { return arguments_.data(); }
  uint8_t* workspace() const { return arguments_.rbegin()[1]; }

  // The name of one that only its name allows the kernel to write.
  std::optional<std::string> FindWrittenInput() const;

  // The places of the tensors that the kernel may write, for the functions below.
  std::vector<size_t> results() const;
  const std::string& NameAt(size_t place) const { return parts_[place].name; }
  bool HasIntactPadding(size_t place) const;
  // Whether it is wholly unwritten beside another that is not, and the operator has a parameter that could say so.
  bool SeemsSwitchedOff(size_t place) const;
  // Which of the elements that it owes the kernel wrote neither here nor in `other`. Empty if there are none.
  std::string DescribeUnwritten(size_t place, const Staging& other) const;
  // Of the bytes that were written.
  bool HasSameResult(size_t place, const Staging& other) const;
  void Unpack(size_t place) const;

 private:
  // How much of a result the kernel must write.
  enum class Owed { kAll, kAllOrAtMostHalf, kNothing };

  struct Part {
    std::string name;
    model::DeviceMemory::Role role;
    size_t bytes = 0;
    const View* result = nullptr;  // where it goes afterwards
    Owed owed = Owed::kAll;
    bool starts_at_zero = false;
    std::vector<std::byte> given;  // its packed contents, if it is read
    std::vector<size_t> members;   // of a list's description, whose last words are their addresses
    std::byte* address = nullptr;
    std::vector<model::DeviceMemory::Content> contents;
  };

  // These return the place of the part that the kernel is handed, if there is one.
  std::optional<size_t> AddArgument(const gert::TilingContext& context, const Views& views, size_t place);
  size_t Add(Part part);
  void Allocate();
  // Whether the model saw no store to the byte, and no raw pointer has changed it.
  bool LooksUnwritten(const Part& part, size_t byte) const;
  bool LooksUntouched(const Part& part) const;

  std::byte garbage_;
  std::deque<Part> parts_;
  std::unique_ptr<std::byte[]> block_;
  std::vector<uint8_t*> arguments_;
  model::DeviceMemory memory_;
};

}  // namespace opconform::ops::framework
