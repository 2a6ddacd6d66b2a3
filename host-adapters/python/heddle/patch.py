"""Builds a patch."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ._types import type_name


class Patch(Mapping[str, Any]):
    """A patch's document, or a region's body. Adding to it gives a link, which is a string."""

    def __init__(self) -> None:
        self._sections: dict[str, dict[str, Any]] = {"inputs": {}, "blocks": {}, "outputs": {}}

    def input(
        self, name: str, type: str = "f32", shape: Sequence[int] | None = None, **fields: Any
    ) -> str:
        """A buffer. `fields` are others of the patch file's, such as `capacity`."""
        stated = {} if shape is None else {"shape": list(shape)}
        return self._add("inputs", name, {"type": type, **stated, **fields})

    def knob(self, name: str, value: Any, **fields: Any) -> str:
        """A value that can change on every frame. `fields` are `type`, `min` and `max`."""
        return self._add("inputs", name, {"value": value, **fields})

    def block(
        self,
        type: str | os.PathLike[str],
        inputs: Mapping[str, Any] | None = None,
        *,
        name: str | None = None,
        **fields: Any,
    ) -> str:
        """Among `inputs`, a string is a link. `fields` are others, such as `set` and `body`."""
        ports = {port: _literal(value) for port, value in (inputs or {}).items()}
        chosen = self._free_name(type) if name is None else name
        return self._add("blocks", chosen, {"type": type, "in": ports, **fields})

    def output(self, name: str, link: str) -> None:
        self._sections["outputs"][name] = link

    def __getitem__(self, section: str) -> Any:
        return self._sections[section]

    def __iter__(self) -> Iterator[str]:
        # A body has no inputs of its own, and may not mention them.
        return (name for name, items in self._sections.items() if items or name != "inputs")

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def _is_taken(self, name: str) -> bool:
        return name in self["inputs"] or name in self["blocks"]

    def _free_name(self, type: str | os.PathLike[str]) -> str:
        parts = re.split(r"[./\\]", os.fspath(type))
        stem = parts[-2] if isinstance(type, os.PathLike) or "/" in type else parts[-1]
        number = len(self["blocks"]) + 1
        while self._is_taken(f"{stem}{number}"):
            number += 1
        return f"{stem}{number}"

    def _add(self, section: str, name: str, item: dict[str, Any]) -> str:
        if self._is_taken(name):
            raise ValueError(f'the patch already has something named "{name}"')
        self._sections[section][name] = item
        return name


def _literal(value: Any) -> Any:
    """NumPy's values keep their type, as they do in NumPy."""
    if isinstance(value, np.ndarray | np.generic) and not isinstance(value, str):
        return {"type": type_name(value.dtype), "value": value.tolist()}
    return value
