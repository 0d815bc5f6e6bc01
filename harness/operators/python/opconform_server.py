"""Answers opconform's requests. An answer is + and the result, or - and what went wrong."""

from __future__ import annotations

import difflib
import importlib.util
import os
import random
import re
import sys
import traceback
from typing import Any, Callable, Iterator

import numpy as np
from opconform_allowance import Estimate, widen
from opconform_call import Argument, Array, Failure, as_parts, encode, read_request, widest
from opconform_functions import Convention, Function, Plain, file_of, load
from opconform_vendor import AclnnLevel, Vendors, find


def leaves(result: Any) -> list[Any]:
    """The tensors of a result, in order. A list of numbers is one tensor."""
    if isinstance(result, tuple) or (isinstance(result, list) and not (result and isinstance(result[0], (int, float)))):
        return [leaf for item in result for leaf in leaves(item)]
    return [result]


def as_array(result: Any) -> Array:
    if hasattr(result, "detach"):  # of torch
        result = (result.float() if "bfloat16" in str(result.dtype) else result).detach().resolve_conj().numpy()
    array = np.asarray(result)
    return array.astype("float32") if array.dtype.kind == "V" or array.dtype.name == "bfloat16" else array


class Reference:
    """Of one operator."""

    def __init__(self, golden: Convention, inputs: Vendors | None, soc: str) -> None:
        self.golden = golden
        self.inputs = inputs
        self.soc = soc

    def call(self, arguments: list[Argument]) -> list[Array]:
        """An array for each output that is not null."""
        positional, keywords = self.golden.arguments_for(arguments, self.soc)
        results = leaves(self.golden.function(*positional, **keywords))
        outputs = [a for a in arguments if a.is_written and not (a.in_list and a.shape is None)]
        needed = max(place for place, output in enumerate(outputs) if output.shape is not None) + 1
        if len(results) < needed or (len(results) > len(outputs) and not self.golden.is_vendors):
            raise Failure(f"returned {len(results)} outputs where the operator has {len(outputs)}")
        return [self.checked(as_array(r), o) for r, o in zip(results, outputs) if o.shape is not None]

    def checked(self, array: Array, output: Argument) -> Array:
        if array.dtype.kind not in ("biufc" if "complex" in output.dtype else "biuf"):
            what = "None" if array.ndim == 0 and array.item() is None else f"an array of {array.dtype}"
            raise Failure(f"returned {what} for {output.name}, which is {output.dtype}")
        shape, wanted = list(array.shape), output.shape or []
        # The vendor's kit compares flattened results, so its files take no care over axes of length 1.
        alike = [n for n in shape if n != 1] in ([n for n in wanted if n != 1], [int(np.prod(wanted))])
        if shape != wanted and not (self.golden.is_vendors and alike):
            raise Failure(f"returned the shape {shape} for {output.name}, which has {wanted}")
        return array.ravel()

    def expect(
        self, arguments: list[Argument], ulps: float | None, rounding: float, show_progress: Callable[[], None]
    ) -> bytes:
        """For each output, its values and then their allowances."""
        is_open = any(a.converts_unpredictably() for a in arguments)
        arguments = [a.converted() for a in arguments]
        if not self.golden.is_vendors:
            arguments = [a.holding(widest(a.data)) if a.is_read and a.data is not None else a for a in arguments]
        inputs = [a for a in arguments if a.is_read and a.data is not None]
        outputs = [a for a in arguments if a.is_written and a.shape is not None]

        def evaluate(arrays: list[Array]) -> list[Array] | None:
            show_progress()
            changed = {id(argument): argument.holding(array) for argument, array in zip(inputs, arrays)}
            try:
                results = self.call([changed.get(id(a), a) for a in arguments])
            except Exception:
                return None
            return [values_for(output, result) for output, result in zip(outputs, results)]

        out_of_range: list[str] = []
        with np.errstate(over="call", under="call", call=lambda kind, _: out_of_range.append(kind)):
            results = self.call(arguments)
        is_double = all(a.dtype in ("float64", "complex128") for a in inputs + outputs if a.is_floating)
        estimates = []
        for output, result in zip(outputs, results):
            is_narrow = result.dtype.name in ("float16", "float32", "complex64")
            unit = 2.0**-53 if is_double and not is_narrow else 2.0**-24
            is_single = is_narrow or (self.golden.is_vendors and not is_double)
            estimate = Estimate(output, values_for(output, result), result.dtype, is_single, unit, rounding)
            # The function's own overflow or underflow, as in exp(x) / sum(exp(x)), says nothing of the true value.
            if out_of_range or not output.is_floating:
                estimate.excuse(~np.isfinite(estimate.values))
            if is_open:
                estimate.excuse(np.ones(result.size, bool))
            estimates.append(estimate)
        arrays = [a.data for a in inputs if a.data is not None]
        others = other_precisions(inputs) if self.golden.is_vendors else iter(())
        widen(evaluate, arrays, others, estimates, ulps)
        return b"".join(as_parts(e.values, e.output.dtype) + e.allowance().tobytes() for e in estimates)

    def make_inputs(self, arguments: list[Argument]) -> bytes:
        """Every input as the file's input function leaves it."""
        assert self.inputs is not None
        random.seed(0)
        np.random.seed(0)
        if "torch" in sys.modules:
            sys.modules["torch"].manual_seed(0)
        positional, keywords = self.inputs.arguments_for(arguments, self.soc)
        returned = self.inputs.function(*positional, **keywords)
        # At the aclnn level it writes in place.
        if returned is not None and not isinstance(self.inputs, AclnnLevel):
            positional = list(returned) if isinstance(returned, (list, tuple)) else [returned]
        made = {name: leaves(value) for name, value in zip(self.inputs.order(arguments), positional)}
        parts = []
        for argument in arguments:
            if argument.is_read and argument.data is not None:
                array = as_array(made[argument.name].pop(0)) if made.get(argument.name) else argument.data
                if array.size != argument.data.size:
                    raise Failure(f"made the shape {list(array.shape)} for {argument.name}, which has {argument.shape}")
                parts.append(encode(array, argument.dtype))
        return b"".join(parts)


def values_for(output: Argument, result: Array) -> Array:
    if output.is_floating:
        return result.astype("complex128" if "complex" in output.dtype else "float64")
    # An integer wraps around, as the library's would.
    return result.astype("float64" if result.dtype.kind == "f" and output.dtype != "bool" else output.dtype)


def other_precisions(inputs: list[Argument]) -> Iterator[list[Array]]:
    """The inputs in 64 bits, and in their own 16. The results for those show the golden file's own rounding."""
    arrays = [a.data for a in inputs if a.data is not None]
    yield [widest(array) for array in arrays]
    narrow = {"float16": np.float16}
    if any(a.dtype == "bfloat16" for a in inputs) and importlib.util.find_spec("ml_dtypes"):
        narrow["bfloat16"] = importlib.import_module("ml_dtypes").bfloat16
    if any(a.dtype in narrow for a in inputs):
        yield [array.astype(narrow.get(a.dtype, array.dtype)) for a, array in zip(inputs, arrays)]


references: dict[str, Reference] = {}
causes: dict[tuple[str, str], str] = {}


def name_of(function: Function) -> str:
    name = getattr(function, "__qualname__", None) or getattr(function, "__name__", type(function).__name__)
    return f"{file_of(function)}:{name}".lstrip(":")


def load_reference(request: dict[str, Any], arguments: list[Argument]) -> bytes:
    """Empty if the files have nothing for the operator. Otherwise whether it has an input function, and its name."""
    name = request["function"]
    golden: Convention | None
    key, golden = find(request, "__golden__", arguments, name)
    if golden is None and name:
        module = load(request["files"][0])
        function = getattr(module, name, None)
        if not callable(function):
            near = difflib.get_close_matches(name, [known for known, its in vars(module).items() if callable(its)], 1)
            raise Failure(f"has no function {name}" + (f" (did you mean '{near[0]}'?)" if near else ""))
        golden = Plain(function)
    if golden is None:
        return b""
    _, inputs = find(request, "__input__", arguments, key) if key else ("", None)
    references[request["op"]] = Reference(golden, inputs, request["soc"])
    text = name_of(golden.function) + golden.convention
    if inputs:
        text += f", on inputs from {name_of(inputs.function)}"
    return (("1" if inputs else "0") + text).encode(errors="replace")


def describe(error: BaseException) -> str:
    if isinstance(error, Failure):
        return str(error)
    frames = [f for f in traceback.extract_tb(error.__traceback__) if not f.filename.startswith("<")]
    where = f" at {os.path.basename(frames[0].filename)}:{frames[0].lineno}" if frames else ""
    return f"raised {type(error).__name__}{where}: {str(error)[:500]}"


def answer(message: bytes, show_progress: Callable[[], None]) -> bytes:
    request, arguments = read_request(message)
    try:
        with np.errstate(all="ignore"):
            if request["do"] == "load":
                return b"+" + load_reference(request, arguments)
            reference = references[request["op"]]
            if request["do"] == "inputs":
                return b"+" + reference.make_inputs(arguments)
            return b"+" + reference.expect(arguments, request["ulps"], request["rounding"], show_progress)
    except BaseException as error:  # sys.exit in the user's code too
        # One cause is to be one line of the report, whatever numbers its text has.
        text = describe(error)
        shapes = ", ".join(f"{a.name} {a.shape}" for a in arguments if a.is_read and a.shape is not None)
        cause = request["op"], re.sub(r"[-\d., ]+", "", text)
        return b"-" + causes.setdefault(cause, f"{text} (first for {shapes})" if shapes else text).encode(
            errors="replace"
        )
