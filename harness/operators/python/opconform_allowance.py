"""How far a correct library may be from a function whose terms cannot be seen.

Rounding n terms in any order does no more than to move each by a share of about n u. So the function is run again on
changed inputs. Spoiling one element shows how many outputs it reaches, and so n. Moving all of them by random shares
shows how large the terms are. Each step can only widen the allowance, so the steps stop once it covers the library's
result, and the verdict is that of all of them.
"""

from __future__ import annotations

from typing import Any, Callable, Iterator, List, Optional

import numpy as np
from opconform_call import Argument, Array

# The outputs for these inputs, or None if the function fails on them.
Evaluate = Callable[[List[Array]], Optional[List[Array]]]

ROUNDS = 16
GROUPS = 8
# The bits of precision, and the lowest exponent of a normal number.
FORMATS = {"float16": (11, -14), "complex32": (11, -14), "bfloat16": (8, -126), "float32": (24, -126)}
FORMATS.update(complex64=(24, -126), float64=(53, -1022), complex128=(53, -1022))


def finite(array: Array) -> Array:
    return np.where(np.isfinite(array), array, 0)


def differs(a: Array, b: Array) -> Array:
    return (a != b) & ((a == a) | (b == b))  # type: ignore[no-any-return]


def is_whole(array: Array) -> bool:
    return array.dtype.kind != "c" and bool((array % 1 == 0).all())


class Estimate:
    """Of one output. Arrays are flat."""

    def __init__(
        self, output: Argument, values: Array, returned: np.dtype[Any], is_single: bool, unit: float, rounding: float
    ) -> None:
        self.output = output
        self.values = values
        self.size = finite(np.abs(values)) if output.is_floating else np.zeros(values.size)
        self.is_single = is_single  # the function itself computes in 32 bits
        self.unit = unit  # u
        self.rounding = rounding  # the share by which the page lets the inputs be rounded
        self.terms = 1.0  # n; 1 if no elements are combined
        self.spread: Any = 0.0  # the sum of the terms' sizes
        self.constant: Any = 0.0  # the size of a term that no input scales
        # The function's own error, or infinity where nothing can be demanded.
        self.doubt: Any = self.size * 2.0**-11 if returned == "float16" else 0.0
        self.may_be_exact = False

    def distance(self, other: Array) -> Array:
        return finite(np.abs(other - (self.values if self.output.is_floating else self.values.astype("float64"))))

    def excuse(self, where: Array) -> None:
        self.doubt = np.where(where, np.inf, self.doubt)

    def allowance(self) -> Array:
        if not self.output.is_floating:
            return self.size + self.doubt  # type: ignore[no-any-return]
        precision, _ = FORMATS[self.output.dtype]
        if self.terms > 1:
            share = (self.terms + 8) * self.unit * (2 if self.is_single or precision == 53 else 1)
            allowance = share * (self.size + self.spread + self.constant) + self.terms * 2.0 ** -(
                126 if self.unit > 2.0**-53 else 1022
            )
            if self.may_be_exact:
                allowance = np.where(self.size + self.spread <= 1 / self.unit, 0, allowance)
        else:
            # Only for cancellation: the description's limit is for the rest.
            allowance = 2.0 ** (2 - precision) * np.maximum(self.spread - 4 * self.size, 0)
            if self.is_single:
                allowance += 4 * self.unit * (self.size + self.spread + self.constant)
        return allowance + 4 * self.rounding * self.spread + self.doubt  # type: ignore[no-any-return]

    def measure_result(self) -> None:
        """The library's error, and the ULP of the values."""
        assert self.output.result is not None
        result = self.output.result.ravel()
        wrong = differs(result, self.values)
        self.ulp: Any = 0.0
        if self.output.is_floating:
            precision, lowest = FORMATS[self.output.dtype]
            power = (self.size.view("int64") & (0x7FF << 52)).view("float64")
            self.ulp = np.maximum(power, 2.0**lowest) * 2.0 ** (1 - precision)
            wrong &= ~(np.isinf(result) & (self.size >= 2.0 ** (1 - lowest) * 2) & (result * self.values > 0))
            self.error = np.where(wrong, np.abs(result - self.values), 0)
        else:
            self.error = np.where(wrong, np.maximum(self.distance(result), 1), 0)

    def is_covered(self, ulps: float) -> bool:
        allowance = 0 if self.may_be_exact else self.allowance()
        limit = allowance + self.ulp * (ulps if self.terms == 1 else 0.5)
        return bool(((self.error <= limit) | np.isinf(limit)).all())


class Prober:
    def __init__(self, evaluate: Evaluate, inputs: list[Array], estimates: list[Estimate]) -> None:
        self.evaluate = evaluate
        self.inputs = inputs
        self.estimates = estimates
        self.floating = [i for i, x in enumerate(inputs) if x.dtype.kind in "fc" and x.size]
        self.random = np.random.Generator(np.random.SFC64(1))
        self.least_step = 2.0**-14 if any(e.is_single for e in estimates) else 2.0**-20

    def run(self, changed: dict[int, Array]) -> list[tuple[Estimate, Array]]:
        outputs = self.evaluate([changed.get(i, x) for i, x in enumerate(self.inputs)]) if changed else None
        return list(zip(self.estimates, outputs or []))

    def steps(self, other_precisions: Iterator[list[Array]]) -> Iterator[None]:
        for i in self.floating:
            self.count_terms(i, 0)
        self.find_exact_sums()
        yield
        self.excuse_extremes()
        self.excuse_ties()
        yield
        for inputs in other_precisions:
            for estimate, values in self.run(dict(enumerate(inputs))):
                if estimate.output.is_floating:
                    estimate.doubt = np.maximum(estimate.doubt, estimate.distance(values))
        for turn in range(1, ROUNDS + 1):
            self.move_all()
            yield
            if turn == 2:
                self.find_constants()
            # The first element may be masked, or the function may ignore NaN.
            for i in self.floating if turn <= ROUNDS // 2 else ():
                self.count_terms(i, turn)
        if any(e.terms > GROUPS for e in self.estimates):
            self.move_groups()
        if any(e.terms > 1 and e.output.is_floating for e in self.estimates):
            yield from self.move_further()

    def count_terms(self, i: int, turn: int) -> None:
        x = self.inputs[i].copy()
        place = 0 if turn == 0 else -1 if turn == 1 else self.random.integers(x.size)
        x.flat[place] = 4 * abs(x.flat[place]) + 1000 if turn % 2 == 0 < turn else np.nan
        for estimate, values in self.run({i: x}):
            reached = np.count_nonzero(differs(values, estimate.values))
            terms = reached * x.size / max(values.size, 1)
            # Two elements for each output, as in a gated unit, need no allowance for their order.
            if reached > 1 or terms > 2:
                estimate.terms = max(estimate.terms, terms)

    def find_exact_sums(self) -> None:
        """Whole numbers add up exactly in any order. A mean, whose terms may be scaled first, does not stay whole."""
        if not any(e.terms > 1 and e.output.is_floating and is_whole(e.values) for e in self.estimates):
            return
        if not all(is_whole(self.inputs[i]) for i in self.floating):
            return
        changed = {i: self.inputs[i].copy() for i in self.floating}
        for i, x in changed.items():
            x.flat[0] += 1 + 2 * i
        for estimate, values in self.run(changed):
            stays_whole = is_whole(estimate.values) and is_whole(values) and differs(values, estimate.values).any()
            estimate.may_be_exact = bool(
                not estimate.rounding and estimate.terms >= 64 and estimate.output.is_floating and stays_whole
            )

    def replaced(self, condition: Callable[[Array], Any], value: float) -> list[tuple[Estimate, Array]]:
        places = {i: condition(self.inputs[i]) for i in self.floating}
        return self.run({i: np.where(at, value, self.inputs[i]) for i, at in places.items() if at.any()})

    def excuse_extremes(self) -> None:
        bound = 2.0**56 if self.estimates[0].unit > 2.0**-53 else 2.0**500
        # The square of such a number leaves the range.
        for estimate, values in self.replaced(
            lambda x: (finite(abs(x)) > bound) | (abs(x) < 1 / bound) & (x != 0), np.nan
        ):
            if estimate.output.is_floating:
                estimate.excuse(differs(values, estimate.values))
        # What an infinity makes of a row depends on the method. A mask of -inf, which leaves all finite, is judged.
        for estimate, values in self.replaced(np.isinf, 1):
            if estimate.terms == 1:
                estimate.excuse(np.isnan(estimate.values) & ~np.isnan(values))
            elif not all(np.isfinite(e.values).all() for e in self.estimates):
                estimate.excuse(differs(values, estimate.values))

    def excuse_ties(self) -> None:
        """An integer that depends only on the order of the first input is a position, and ties leave it open."""
        if not any("int" in e.output.dtype and e.values.size < self.inputs[0].size for e in self.estimates):
            return
        x = self.inputs[0]
        ranks = 1.0 + np.unique(x, return_inverse=True)[1].reshape(x.shape)
        ramp = np.arange(x.size).reshape(x.shape) / (4 * x.size)
        runs = [self.run({0: order}) for order in (ranks, 2 * ranks + 1, ranks + ramp, ranks - ramp)]
        for (estimate, plain), (_, scaled), (_, last), (_, first) in zip(*runs):
            if "int" in estimate.output.dtype and (plain == scaled).all():
                estimate.excuse(last != first)

    def find_constants(self) -> None:
        """As the 1 in log(1 + t), which a dominant logit leaves. What lies above 1 is more likely a pole."""
        for i in self.floating if any(e.terms > 1 or e.is_single for e in self.estimates) else ():
            for estimate, values in self.run({i: np.zeros_like(self.inputs[i])}):
                estimate.constant = np.maximum(estimate.constant, np.minimum(finite(np.abs(values)), 1))

    def step(self) -> float:
        """As large as the rounding that it stands for, which then shows effects of the second order too."""
        shares = [(e.terms + 8) * e.unit for e in self.estimates if e.output.is_floating]
        return min(max([self.least_step, *shares]), 0.25)

    def weights(self, step: float) -> dict[int, Array]:
        return {i: (self.random.random(self.inputs[i].shape, np.float32) - 0.5) * (2 * step) for i in self.floating}

    def moved(self, shares: dict[int, Array], sign: int = 1) -> list[tuple[Estimate, Array]]:
        scaled = {
            i: self.inputs[i] * (1 + sign * np.asarray(share, self.inputs[i].real.dtype)) for i, share in shares.items()
        }
        return [(estimate, estimate.distance(values)) for estimate, values in self.run(scaled)]

    def move_all(self) -> None:
        step = self.step()
        shares = self.weights(step)
        forth = self.moved(shares)
        # A jump, as at a threshold, lies on one side only, and is no sign of cancellation.
        back = self.moved(shares, -1) if any(e.terms == 1 and e.output.is_floating for e in self.estimates) else forth
        for (estimate, one), (_, other) in zip(forth, back or forth):
            if estimate.output.is_floating:
                estimate.spread = np.maximum(
                    estimate.spread, (one if estimate.terms > 1 else np.minimum(one, other)) / step
                )
            elif estimate.output.dtype != "bool":
                estimate.doubt = np.maximum(estimate.doubt, one)

    def move_further(self) -> Iterator[None]:
        """A result may be flat nearby and still come from a cancellation, as LayerNorm's 1 and -1 for two elements
        do. The share by which the inputs must move to change all of it shows that."""
        step = self.step()
        while (step := 2 * step) <= 0.25:
            yield
            shares = self.weights(step)
            for estimate, distance in self.moved(shares) + self.moved(shares, -1):
                if estimate.terms > 1:
                    # A few random shares may be nearly equal, and then need a longer step to show anything.
                    margin = 1 + 32 / estimate.terms
                    estimate.spread = np.maximum(estimate.spread, margin * np.minimum(distance, estimate.size) / step)

    def move_groups(self) -> None:
        """Many like terms partly cancel when all move. The third largest of the groups shows them, but not the one or
        two large terms, whose size must not be multiplied."""
        step = self.step()
        shares = self.weights(step)
        groups = {i: self.random.integers(GROUPS, size=np.shape(share), dtype="uint8") for i, share in shares.items()}
        runs = [self.moved({i: share * (groups[i] == g) for i, share in shares.items()}) for g in range(GROUPS)]
        for row in zip(*runs):
            estimate = row[0][0]
            typical = np.sort([distance for _, distance in row], axis=0)[-3] / step
            estimate.spread = estimate.spread + np.sqrt(3 * GROUPS * estimate.terms) * typical * (
                estimate.terms > GROUPS
            )


def widen(
    evaluate: Evaluate,
    inputs: list[Array],
    other_precisions: Iterator[list[Array]],
    estimates: list[Estimate],
    ulps: float | None,
) -> None:
    """Until the library's results are within `ulps` of the allowance; without `ulps`, as far as it goes."""
    if ulps is not None:
        for estimate in estimates:
            estimate.measure_result()
        if all(e.is_covered(0.5) for e in estimates):
            return
    for _ in Prober(evaluate, inputs, estimates).steps(other_precisions):
        if ulps is not None and all(e.is_covered(ulps) for e in estimates):
            return
