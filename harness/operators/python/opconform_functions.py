"""Loads the user's files, and calls a function by our own convention."""

from __future__ import annotations

import functools
import importlib.machinery
import os
import sys
from types import ModuleType
from typing import Any, Callable, Dict, List, Tuple

import numpy as np
from opconform_call import WIDENED, Argument

Function = Callable[..., Any]
Invocation = Tuple[List[Any], Dict[str, Any]]


@functools.lru_cache(maxsize=None)
def load(path: str) -> ModuleType:
    name = f"opconform_reference_{load.cache_info().currsize}"
    loader = importlib.machinery.SourceFileLoader(name, path)
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = path
    sys.path.append(os.path.dirname(path))
    loader.exec_module(module)
    return module


def file_of(function: Function) -> str:
    """Empty for one that is built in."""
    return getattr(getattr(function, "__code__", None), "co_filename", "")


def grouped(arguments: list[Argument], convert: Callable[[Argument], Any]) -> dict[str, Any]:
    """By parameter, with the members of a list together again."""
    values: dict[str, Any] = {}
    for argument in arguments:
        value = None if argument.shape is None else convert(argument)
        if not argument.in_list:
            values[argument.name] = value
        elif value is not None:
            values.setdefault(argument.name, []).append(value)
        else:
            values.setdefault(argument.name, [])
    return values


def attributes_of(arguments: list[Argument]) -> dict[str, Any]:
    return {a.name: a.value() for a in arguments if not a.is_tensor}


def data_of(argument: Argument) -> Any:
    """A copy, since the function may write to it. An output is zeros."""
    if argument.data is not None:
        return np.array(argument.data)
    return np.zeros(argument.shape or (), WIDENED.get(argument.dtype, argument.dtype))


class Convention:
    """A function, and how it takes a call's arguments."""

    is_vendors = False
    convention = ""  # for the report

    def __init__(self, function: Function) -> None:
        self.function = function

    def arguments_for(self, arguments: list[Argument], soc: str) -> Invocation:
        raise NotImplementedError


class Plain(Convention):
    """f(*inputs, **attributes)"""

    def arguments_for(self, arguments: list[Argument], soc: str) -> Invocation:
        return list(grouped([a for a in arguments if a.is_read], data_of).values()), attributes_of(arguments)
