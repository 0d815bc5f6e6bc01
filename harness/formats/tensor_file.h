// A tensor's elements in a file of their own: NumPy's .npy, or bare bytes.
#pragma once

#include <span>
#include <string>

#include "harness/base/tensor.h"
#include "harness/formats/field.h"

namespace opconform::harness {

// `name` holds the path, which starts from the folder of its own file. The elements are the view's, in row-major order.
// Fails at `name` unless they have the tensor's dtype and number.
Literal ReadTensorFile(const Field& name, const Tensor& tensor);

// Whether the file is there.
bool HasTensorFile(const Field& name);

// NumPy has no BF16 or COMPLEX32, so their elements are of the type void.
std::string NpyBytes(const Tensor& tensor, std::span<const std::byte> elements);

}  // namespace opconform::harness
