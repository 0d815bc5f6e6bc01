"""A call of an operator as opconform sends it: one line of JSON, then the bytes of each argument."""

from __future__ import annotations

import json
import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class Failure(Exception):
    """Its text is shown to the user as it is."""


@dataclass
class Argument:
    name: str  # of the list, for a member of one
    kind: str  # input, output, inout, scalar, array, text or value
    in_list: bool
    dtype: str  # as NumPy and the vendor's files name it
    shape: list[int] | None  # None for a null pointer
    cast: str  # the dtype that it is converted to first
    data: Array | None = None  # 16-bit floats are widened to 32 bits
    result: Array | None = None  # what the library wrote

    @property
    def is_read(self) -> bool:
        return self.kind in ("input", "inout")

    @property
    def is_written(self) -> bool:
        return self.kind in ("output", "inout")

    @property
    def is_tensor(self) -> bool:
        return self.is_read or self.is_written

    @property
    def is_floating(self) -> bool:
        return "float" in self.dtype or "complex" in self.dtype

    def value(self) -> Any:
        """Of an attribute."""
        if self.data is None:
            return None
        return self.data.astype("uint8").tobytes().decode() if self.kind == "text" else self.data.tolist()

    def converted(self) -> Argument:
        if self.cast == self.dtype or self.data is None:
            return self
        data, _ = decode(encode(self.data, self.cast), 0, self.cast, list(self.data.shape))
        return replace(self, dtype=self.cast, data=data)

    def converts_unpredictably(self) -> bool:
        if self.data is None or not self.is_floating or "int" not in self.cast:
            return False
        return not ((self.data > np.iinfo(self.cast).min - 1) & (self.data < np.iinfo(self.cast).max + 1)).all()

    def holding(self, data: Array) -> Argument:
        return replace(self, data=data)


WIDENED = {"float16": "float32", "bfloat16": "float32", "complex32": "complex64"}


def decode(message: bytes, offset: int, dtype: str, shape: list[int]) -> tuple[Array, int]:
    """The array at that offset, and the offset of the next."""
    stored = {"bfloat16": "uint16", "complex32": "uint32"}.get(dtype, dtype)
    raw: Array = np.frombuffer(message, stored, math.prod(shape), offset)
    end = offset + raw.nbytes
    if dtype == "bfloat16":
        raw = (raw.astype("uint32") << 16).view("float32")
    elif dtype in WIDENED:
        raw = raw.view("float16").astype("float32").view(WIDENED[dtype])
    return raw.reshape(shape), end


def encode(array: Array, dtype: str) -> bytes:
    """The opposite of decode."""
    if dtype == "bfloat16":
        bits = array.astype("float32").ravel().view("uint32")
        rounded = (bits + 0x7FFF + (bits >> 16) % 2) >> 16
        return np.where(np.isnan(array.ravel()), 0x7FC0, rounded).astype("uint16").tobytes()
    if dtype == "complex32":
        return array.astype("complex64").ravel().view("float32").astype("float16").tobytes()
    return array.astype(dtype).tobytes()


def read_request(message: bytes) -> tuple[dict[str, Any], list[Argument]]:
    offset = message.index(b"\n") + 1
    request = json.loads(message[:offset])
    arguments = [Argument(*fields) for fields in request["arguments"]]
    for argument in arguments:
        if argument.shape is not None and argument.kind != "output":
            argument.data, offset = decode(message, offset, argument.dtype, argument.shape)
    for argument in arguments:
        if argument.shape is not None and argument.is_written and request.get("ulps") is not None:
            argument.result, offset = decode(message, offset, argument.dtype, argument.shape)
    return request, arguments


def widest(array: Array) -> Array:
    """A copy, in double precision if it is floating."""
    return array.astype({"f": "float64", "c": "complex128"}.get(array.dtype.kind, array.dtype))


def as_parts(values: Array, dtype: str) -> bytes:
    """Doubles. A complex number takes two, and so does a 64-bit integer, which is their sum."""
    if "complex" in dtype:
        return values.astype("complex128").tobytes()
    if "int64" not in dtype:
        return values.astype("float64").tobytes()
    low = values % 2048 if values.dtype.kind in "iu" else np.zeros_like(values)
    return bytes(np.stack([values - low, low], axis=-1).astype("float64").data)
