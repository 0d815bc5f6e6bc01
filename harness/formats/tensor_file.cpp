#include "harness/formats/tensor_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "harness/base/describe.h"
#include "harness/formats/document.h"
#include "harness/formats/python_literal.h"

namespace opconform::harness {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";

// Without the byte order: "f4".
std::string NumPyType(const DTypeInfo& type) {
  constexpr std::string_view kLetters = "bifcV";
  char letter = kLetters[static_cast<size_t>(type.kind)];
  if (type.kind == NumberKind::kInteger && !type.is_signed) letter = 'u';
  if (type.dtype == DType::kBf16 || type.dtype == DType::kComplex32) letter = 'V';
  return fmt::format("{}{}", letter, type.Size());
}

struct NpyLayout {
  size_t first_byte = 0;
  bool big_endian = false;
  std::optional<Shape> column_major;  // its shape, if it is stored so
};

NpyLayout ReadNpyHeader(std::string_view bytes, const std::string& path, const Tensor& tensor, const Field& name) {
  const size_t start = bytes.size() > 6 && bytes[6] == 1 ? 10 : 12;
  uint32_t length = 0;
  if (bytes.size() >= start) std::memcpy(&length, &bytes[8], start - 8);
  if (bytes.size() < start + length) name.Fail(fmt::format("{} ends inside its header", path));
  const Node node = ParsePythonLiteral(Trim(bytes.substr(start, length)), path, 1, "header");
  const Field header(node, path, "header");
  const std::string type = header.Get("descr").Text();
  const std::string wanted = NumPyType(Info(tensor.dtype));
  // Without ml_dtypes, people keep BF16 as its bits.
  const bool is_bits = tensor.dtype == DType::kBf16 && (type.ends_with("u2") || type.ends_with("i2"));
  if (type.empty() || (type.substr(1) != wanted && !is_bits))
    name.Fail(fmt::format("{} holds NumPy's '{}', and {} is '<{}'", path, type, Name(tensor.dtype), wanted));
  const Shape shape = header.Get("shape").Integers();
  if (shape != tensor.shape && shape != Shape{Count(tensor.shape)})
    name.Fail(fmt::format("{} has the shape {}, and the tensor {}", path, Describe(shape), Describe(tensor.shape)));
  return {start + length, type[0] == '>', header.Get("fortran_order").Bool() ? std::optional(shape) : std::nullopt};
}

std::string PathOf(const Field& name) { return std::filesystem::path(name.file()).parent_path() / name.Text(); }

}  // namespace

bool HasTensorFile(const Field& name) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(PathOf(name), ignored);
}

Literal ReadTensorFile(const Field& name, const Tensor& tensor) {
  const std::string path = PathOf(name);
  if (!HasTensorFile(name)) name.Fail("there is no file " + path);
  long double elements = 1;
  for (const int64_t extent : tensor.shape) elements *= std::abs(static_cast<long double>(extent));
  if (elements > kMaxFileBytes)
    name.Fail(fmt::format("a file has at most {} MiB, too few for this shape", kMaxFileBytes >> 20));
  if (elements == 0) return {};

  const DTypeInfo& type = Info(tensor.dtype);
  std::string bytes = ReadBytes(path);
  const NpyLayout layout = bytes.starts_with(kNpyMagic) ? ReadNpyHeader(bytes, path, tensor, name) : NpyLayout();
  const std::span data = std::as_writable_bytes(std::span(bytes)).subspan(layout.first_byte);
  if (std::ssize(data) != Count(tensor.shape) * type.Size()) {
    name.Fail(fmt::format("{} has {} bytes of elements, and {} {} has {}", path, data.size(), type.name,
                          Describe(tensor.shape), Count(tensor.shape) * type.Size()));
  }
  for (size_t part = 0; layout.big_endian && part < data.size(); part += type.part_size)
    std::ranges::reverse(data.subspan(part, type.part_size));
  if (!layout.column_major) return LiteralOf(type, data);

  Shape reversed = *layout.column_major;
  std::ranges::reverse(reversed);
  Shape strides = RowMajorStrides(reversed);
  std::ranges::reverse(strides);
  Bytes rows(data.size());
  Cursor cursor(*layout.column_major, strides, 0);
  for (size_t at = 0; at < rows.size(); at += type.Size())
    std::memcpy(&rows[at], &data[cursor.Next() * type.Size()], type.Size());
  return LiteralOf(type, rows);
}

std::string NpyBytes(const Tensor& tensor, std::span<const std::byte> elements) {
  constexpr size_t kPrefix = 10;
  constexpr size_t kAlignment = 64;
  std::string header =
      fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({}{}), }}", NumPyType(Info(tensor.dtype)),
                  fmt::join(tensor.shape, ", "), tensor.shape.size() == 1 ? "," : "");
  header.append(kAlignment - 1 - (kPrefix + header.size()) % kAlignment, ' ') += '\n';
  const std::string prefix = {1, 0, static_cast<char>(header.size() % 256), static_cast<char>(header.size() / 256)};
  return std::string(kNpyMagic) + prefix + header +
         std::string(reinterpret_cast<const char*>(elements.data()), elements.size());
}

}  // namespace opconform::harness
