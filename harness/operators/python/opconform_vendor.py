"""The vendor's golden files: their tables of functions, and the conventions of their two levels."""

from __future__ import annotations

import functools
import importlib.util
import inspect
from types import ModuleType
from typing import Any, Callable

import numpy as np
from opconform_call import WIDENED, Argument, Failure
from opconform_functions import Convention, Function, Invocation, attributes_of, data_of, file_of, grouped, load

# The names that the pages and the kernels' definitions give to one attribute.
SYNONYMS = (
    {"dim", "dims", "axis", "axes", "dimension", "concatdim", "splitdim", "perm"},
    {"keepdim", "keepdims"},
    {"eps", "epsilon"},
    {"repeats", "multiples"},
    {"diagonal", "k"},
    {"beta", "sigma"},
)
# These choose only the output's shape or dtype, or permit a lower precision.
LEAVE_VALUES_ALONE = {"keepdim", "keepdims", "dtype", "cubemathtype"}
# An integer on the pages, and a word in the definitions.
REDUCTIONS = ("none", "mean", "sum", "batchmean")


def fold(name: str) -> str:
    return name.lower().replace("_", "")


def resolve(owner: object, item: Any) -> Any:
    """The vendor's tables hold an object, its name, or a dotted name such as numpy.abs."""
    if not isinstance(item, str):
        return item
    if hasattr(owner, item) or "." not in item:
        return getattr(owner, item)
    first, *rest = item.split(".")
    return functools.reduce(getattr, rest, importlib.import_module(first))


def entries(module: ModuleType, table: str) -> dict[str, Function]:
    """The functions of `__golden__` or `__input__` by operator, with those of `__spec__`."""
    found = {}
    member = "golden" if table == "__golden__" else "customize_inputs"
    spec = vars(module)["__spec__"]
    for key, item in spec.items() if isinstance(spec, dict) else ():
        if function := getattr(resolve(module, item), member, None):
            function = resolve(module, function)
            found[key] = function() if inspect.isclass(function) else function
    for level in ("kernel", "aclnn"):
        for key, item in getattr(module, table, {}).get(level, {}).items():
            # Some tables name a function that the file lacks, which matters only to its own operator.
            if not isinstance(item, str) or hasattr(module, item):
                found[key] = resolve(module, item)
    return {key: function for key, function in found.items() if "." not in key}


@functools.lru_cache(maxsize=None)
def torch_if_installed() -> Any:
    return importlib.import_module("torch") if importlib.util.find_spec("torch") else None


def dtype_name(argument: Argument) -> str:
    return argument.data.dtype.name if argument.data is not None else WIDENED.get(argument.dtype, argument.dtype)


class Vendors(Convention):
    is_vendors = True

    def __init__(self, function: Function, makes_inputs: bool) -> None:
        super().__init__(function)
        self.makes_inputs = makes_inputs
        try:
            self.parameters = list(inspect.signature(function).parameters.values())
        except ValueError:  # built in, as numpy.abs is
            self.parameters = [inspect.Parameter("inputs", inspect.Parameter.VAR_POSITIONAL)]
        self.names = {p.name for p in self.parameters}
        self.takes_any = any(p.kind is p.VAR_KEYWORD for p in self.parameters)

    def order(self, arguments: list[Argument]) -> list[str]:
        """The operator's parameter for each positional argument."""
        return list(dict.fromkeys(a.name for a in arguments))

    def accepted(self, context: dict[str, Any], soc: str) -> dict[str, Any]:
        context.update(short_soc_version=soc, full_soc_version=soc, testcase_name="opconform")
        if self.makes_inputs:
            context["input_ranges"] = [(-2, 2)] * 64
        return {key: value for key, value in context.items() if self.takes_any or key in self.names}


class AclnnLevel(Vendors):
    """Every parameter of phase 1 in order, outputs included, as torch tensors."""

    convention = " (aclnn level)"

    def arguments_for(self, arguments: list[Argument], soc: str) -> Invocation:
        torch = torch_if_installed()

        def convert(argument: Argument) -> Any:
            if argument.kind in ("array", "text", "value"):
                return argument.value()
            return torch.from_numpy(data_of(argument)) if torch else data_of(argument)

        tensors = [a for a in arguments if a.is_tensor]
        context = {
            "tensor_dtypes": tuple(grouped(tensors, dtype_name).values()),
            "tensor_formats": tuple(grouped(tensors, lambda _: "ND").values()),
            "scalar_dtypes": tuple(a.dtype for a in arguments if a.kind == "scalar"),
            "use_torch": torch is not None,
        }
        return list(grouped(arguments, convert).values()), self.accepted(context, soc)


class KernelLevel(Vendors):
    """The inputs in order, and the attributes under the names of the kernel's definition."""

    def __init__(
        self, function: Function, makes_inputs: bool, arguments: list[Argument], request: dict[str, Any]
    ) -> None:
        super().__init__(function, makes_inputs)
        is_definition = self.is_definition = request["is_definition"]
        described = (request["description"] or {}).get("attributes", {})
        self.all_if_empty = [name for name, keys in described.items() if keys.get("if_empty") == "all"]
        self.positional = [p for p in self.parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
        named = [p for p in self.parameters if p in self.positional or p.kind is p.KEYWORD_ONLY]
        attributes = [a.name for a in arguments if not a.is_tensor]
        # For each parameter of the function, the operator's.
        self.sources: dict[str, str] = {}

        def match(names: list[str], fits: Callable[[str, inspect.Parameter], bool]) -> list[str]:
            for name in names:
                if free := [p for p in named if p.name not in self.sources and fits(name, p)]:
                    self.sources[free[0].name] = name
            return [name for name in names if name not in self.sources.values()]

        attributes = match(attributes, lambda name, p: fold(name) == fold(p.name))
        attributes = match(attributes, lambda name, p: any({fold(name), fold(p.name)} <= s for s in SYNONYMS))
        inputs = list(dict.fromkeys(a.name for a in arguments if a.is_read))
        self.more_inputs = match(inputs, lambda _, p: p in self.positional)
        attributes = [name for name in attributes if is_definition or fold(name) not in LEAVE_VALUES_ALONE]
        self.more_attributes = match(attributes, lambda _, p: not is_definition and p.default is p.empty)
        self.absent = [p.name for p in named if p.default is p.empty and p.name not in self.sources]
        self.convention = f" (kernel level: {', '.join(f'{p}={name}' for p, name in self.sources.items())})"
        for name in self.more_attributes:
            # To ignore it would blame the library for the difference.
            if not is_definition and not makes_inputs and not any(q + name + q in source_of(function) for q in "'\""):
                raise Failure(f"has no parameter for the attribute {name}; call it from a function of your own")

    def order(self, arguments: list[Argument]) -> list[str]:
        return [self.sources.get(p.name, "") for p in self.positional] + self.more_inputs

    def arguments_for(self, arguments: list[Argument], soc: str) -> Invocation:
        inputs = [a for a in arguments if a.is_read]
        values = attributes_of(arguments)
        if not self.is_definition and values.get("reduction") in range(len(REDUCTIONS)):
            values["reduction"] = REDUCTIONS[values["reduction"]]
        for name in self.all_if_empty:
            values[name] = values[name] or list(range(len(inputs[0].shape or [1])))
        # A kernel sees a tensor of rank 0 as one of shape [1].
        values.update(grouped(inputs, lambda a: np.atleast_1d(data_of(a))))
        context: dict[str, Any] = {}
        for side, tensors in (("input", inputs), ("output", [a for a in arguments if a.is_written])):
            formats = list(grouped(tensors, lambda _: "ND").values())
            context[f"{side}_formats"] = context[f"{side}_ori_formats"] = formats
            context[f"{side}_dtypes"] = list(grouped(tensors, dtype_name).values())
            context[f"{side}_ori_shapes"] = list(grouped(tensors, lambda a: tuple(a.shape or [1])).values())
        keywords = self.accepted({**context, **{name: values[name] for name in self.more_attributes}}, soc)
        keywords.update({name: keywords.get(name) for name in self.absent})
        keywords.update({p: values[name] for p, name in self.sources.items() if values[name] is not None})
        in_order = [keywords.pop(p.name, None if p.default is p.empty else p.default) for p in self.positional]
        for place, p in enumerate(self.positional):
            # What a page calls a list of axes is an input tensor to the kernel.
            if p.default is p.empty and any(
                a.kind == "array" and a.name == self.sources.get(p.name) for a in arguments
            ):
                in_order[place] = np.array(in_order[place], "int64")
        return in_order + [values[name] for name in self.more_inputs], keywords


def source_of(function: Function) -> str:
    try:
        with open(file_of(function), encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return ""


def find(request: dict[str, Any], table: str, arguments: list[Argument], key: str) -> tuple[str, Vendors | None]:
    """The table's entry for the operator, with its key. `key` may choose one, by that or by its function's name."""
    known = {name: function for path in request["files"] for name, function in entries(load(path), table).items()}
    kernels = [name for name in known if not name.startswith("aclnn")]
    of_api = [name for name in known if name == request["api"]]
    alike = [name for name in kernels if fold(name) in (fold(request["op"]), fold(request["api"])[len("aclnn") :])]
    if request["is_alone"] and len({known[name] for name in kernels}) == 1:
        alike += kernels
    # A folder's own entry point is generated from its definition, and may differ from the API of the same name.
    names = alike + of_api if request["is_definition"] else of_api + alike
    if key:
        names = [name for name in names + list(known) if key in (name, getattr(known[name], "__name__", ""))]
    if not names:
        return "", None
    function, makes_inputs = known[names[0]], table == "__input__"
    if names[0] in kernels:
        return names[0], KernelLevel(function, makes_inputs, arguments, request)
    return names[0], AclnnLevel(function, makes_inputs)
