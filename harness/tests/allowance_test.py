"""The allowance for a Python reference, against FLOAT arithmetic in several orders and against planted faults.

With the argument `long`, rows go up to 2^16 elements and there are 20 seeds.
"""

from __future__ import annotations

import sys
import unittest
from pathlib import Path
from typing import Any, Callable, Iterator

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "operators/python"))
from opconform_call import Argument, Array  # noqa: E402
from opconform_functions import Plain  # noqa: E402
from opconform_server import Reference  # noqa: E402

IS_LONG = sys.argv[1:] == ["long"]
LENGTHS = (1, 2, 3, 7, 16, 100, 1025) + ((4096, 65536) if IS_LONG else ())
SEEDS = range(20 if IS_LONG else 1)
F = np.float32
Function = Callable[..., Any]


def sequential(x: Array) -> Any:
    return np.cumsum(x, -1, dtype=x.dtype)[..., -1:]


def pairwise(x: Array) -> Any:
    return x.sum(-1, keepdims=True)


def backwards(x: Array) -> Any:
    return sequential(x[..., ::-1])


def in_half(x: Array) -> Any:
    return sequential(x.astype("float16")).astype(F)


def mean(x: Array, add: Function) -> Any:
    return add(x * x.dtype.type(1 / x.shape[-1]))


def variance(x: Array, add: Function) -> Any:
    return mean((x - mean(x, add)) ** 2, add)


def welford(x: Array) -> Any:
    centre, squares = np.zeros((2, len(x)), F)
    for count, column in enumerate(x.T, 1):
        step = column - centre
        centre = centre + step / F(count)
        squares = squares + step * (column - centre)
    return squares[:, None] / F(x.shape[-1])


def exponentials(x: Array) -> Any:
    return np.exp(x - x.max(-1, keepdims=True))


def online_softmax(x: Array) -> Any:
    top, total = np.full(len(x), np.finfo(F).min), np.zeros(len(x), F)
    for column in x.T:
        new = np.maximum(top, column)
        top, total = new, total * np.exp(top - new) + np.exp(column - new)
    return np.exp(x - top[:, None]) / total[:, None]


# Each takes the way to add, and computes in its input's dtype.
OPERATORS: dict[str, Function] = {
    "sum": lambda x, add: add(x),
    "mean": mean,
    "centre": lambda x, add: x - mean(x, add),
    "variance": variance,
    "rms_norm": lambda x, add: x / np.sqrt(mean(x * x, add) + x.dtype.type(1e-6)),
    "layer_norm": lambda x, add: (x - mean(x, add)) / np.sqrt(variance(x, add) + x.dtype.type(1e-5)),
    "softmax": lambda x, add: exponentials(x) / add(exponentials(x)),
    "log_softmax": lambda x, add: x - x.max(-1, keepdims=True) - np.log(add(exponentials(x))),
    "dot": lambda x, add: add(x * x[..., ::-1]),
    "masked_sum": lambda x, add: add(np.where(x > 0, x, 0)),
}


def inputs(seed: int, lengths: tuple[int, ...] = LENGTHS) -> Iterator[tuple[str, Array]]:
    random = np.random.default_rng(seed)
    for n in lengths:
        shape = (max(1, min(1 + 15 * (1 + seed % 3) // 2, 8192 // n)) if seed % 4 != 3 else 1, n)
        normal = random.normal(size=shape)
        whole = random.integers(1, 8, shape) * random.choice([-1, 1], shape)
        first = np.arange(n) == 0
        kinds = {
            "normal": normal,
            "small": normal * 1e-3,
            "lognormal": np.exp(3 * normal),
            "sorted": np.sort(normal),
            "constant": np.ones(shape) * normal[:, :1],
            "two constants": np.where(np.arange(n) < n // 2, 1, -1) * normal[:, :1],
            "offset": normal + 1e4,
            "low logits": normal - 200,
            "wide logits": normal * 20,
            "whole": whole,
            "cancelling": whole - whole[:, ::-1],
            "one-hot": np.where(first, normal, 0),
            "one, then tiny": np.where(first, 1, 5e-8) + 0 * normal,
            "masked": np.where(first | (normal > 0), normal, -np.inf),
            "infinite": np.where(np.arange(n) == n // 2, np.inf, normal),
            "huge": normal * 1e37,
            "tiny": normal * 1e-30,
        }
        yield from ((f"{kind} {n}", x.astype(F)) for kind, x in kinds.items())


def passes(function: Function, x: Array, result: Array, ulps: float = 4) -> bool:
    arguments = [
        Argument("x", "input", False, x.dtype.name, list(x.shape), x.dtype.name, x),
        Argument("y", "output", False, result.dtype.name, list(result.shape), "", result=result),
    ]
    answer = Reference(Plain(function), None, "").expect(arguments, ulps, 0, lambda: None)
    values, allowance = np.frombuffer(answer).reshape(2, *result.shape)
    rounded = values.astype(result.dtype)
    limit = allowance + (ulps * np.spacing(np.abs(rounded)) if result.dtype.kind == "f" else 0)
    same = (result == rounded) | (np.isnan(result) & np.isnan(values))
    return bool((same | np.isinf(allowance) | (np.abs(result - values) <= limit)).all())


def reference(name: str) -> Function:
    return lambda x: OPERATORS[name](x, pairwise)


class Allowance(unittest.TestCase):
    def test_no_order_of_summation_is_accused(self) -> None:
        accused, tried = [], 0
        for seed in SEEDS:
            for kind, x in inputs(seed):
                results = [(op, f(x, add)) for op, f in OPERATORS.items() for add in (sequential, pairwise, backwards)]
                if x.shape[-1] <= 4096 and x.shape[-1] > 1:
                    results += [("variance", welford(x)), ("softmax", online_softmax(x))]
                tried += len(results)
                accused += [(op, kind, seed) for op, result in results if not passes(reference(op), x, result)]
        print(f"{len(accused)} of {tried} correct results accused")
        self.assertFalse(accused)

    def test_faults_are_caught(self) -> None:
        faults: list[tuple[str, str, Function]] = [
            ("rms_norm", "small 1025", lambda x: x / (np.sqrt(mean(x * x, pairwise)) + F(1e-6))),
            ("rms_norm", "normal 100", lambda x: OPERATORS["rms_norm"](x, in_half)),
            ("sum", "normal 100", in_half),
            ("sum", "whole 1048576", lambda x: pairwise(x[:, :-1])),
            ("mean", "constant 1025", lambda x: pairwise(x) / F(x.shape[-1] + 1)),
            ("variance", "normal 100", lambda x: variance(x, pairwise) * F(100 / 99)),
            ("variance", "offset 100", lambda x: mean(x * x, pairwise) - mean(x, pairwise) ** 2),
            ("softmax", "offset 16", lambda x: np.exp(x) / pairwise(np.exp(x))),
            ("softmax", "masked 16", lambda x: np.where(np.isinf(x), x * 0, OPERATORS["softmax"](x, pairwise))),
        ]
        for op, kind, fault in faults:
            with self.subTest(op=op, kind=kind):
                x = dict(inputs(0, (int(kind.split()[-1]),)))[kind]
                self.assertFalse(passes(reference(op), x, fault(x)))

    def test_a_pointwise_function_gets_only_its_limit(self) -> None:
        def re_glu(x: Array) -> Any:
            return np.maximum(x[:, :50], 0) * x[:, 50:]

        x = dict(inputs(0))["normal 100"]
        self.assertTrue(passes(re_glu, x, re_glu(x) * F(1 + 2**-22), ulps=8))
        self.assertFalse(passes(re_glu, x, re_glu(x) * F(1 + 5 * 2**-22), ulps=8))

    def test_cancellation_is_allowed_for_but_a_threshold_is_not(self) -> None:
        x = np.linspace(3.3333, 3.3334, 400, dtype=F)
        self.assertTrue(passes(lambda x: 0.3 * x - 1, x, F(0.3) * x - 1))
        x = np.arange(5, dtype=F)
        self.assertFalse(passes(lambda x: np.where(x > 2, x, 0), x, np.where(x >= 2, x, 0)))

    def test_a_tie_leaves_a_position_open(self) -> None:
        x = np.array([[0, -1, 0], [1, 3, 2]], F)
        self.assertTrue(passes(lambda x: x.argmax(-1), x, np.array([2, 1], "int32")))
        self.assertFalse(passes(lambda x: x.argmax(-1), x, np.array([0, 2], "int32")))
        self.assertFalse(passes(lambda x: np.count_nonzero(x, -1), x, np.array([2, 3], "int32")))

    def test_the_functions_own_overflow_is_not_demanded(self) -> None:
        x = dict(inputs(0))["offset 16"]
        self.assertTrue(passes(lambda x: np.exp(x) / pairwise(np.exp(x)), x, OPERATORS["softmax"](x, pairwise)))


if __name__ == "__main__":
    with np.errstate(all="ignore"):
        unittest.main(argv=sys.argv[:1])
