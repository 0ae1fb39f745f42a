"""What an operator's host code says: its interface, and the tiling of a call."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from ._dtypes import canonical


@dataclass(frozen=True)
class Port:
    """An input or an output. `dtypes` has its type in each variant of the operator."""

    name: str
    presence: Literal["required", "optional", "list"]
    dtypes: tuple[str | None, ...]
    is_read_by_tiling: bool
    has_computed_shape: bool


@dataclass(frozen=True)
class Attribute:
    """A setting. `depth` is 0 for one item, 1 for a list and 2 for a list of lists. It needs a value if it has no default."""

    name: str
    kind: Literal["bool", "int", "float", "string"]
    depth: int
    default: Any


@dataclass(frozen=True)
class Definition:
    """An operator's interface. An output with an input's name is that input, changed in place."""

    name: str
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    attributes: tuple[Attribute, ...]


def read_definition(text: str) -> Definition:
    def port(dtypes: list[str | None], **rest: Any) -> Port:
        return Port(dtypes=tuple(name and canonical(name) for name in dtypes), **rest)

    fields = json.loads(text)
    inputs, outputs = (tuple(port(**each) for each in fields[key]) for key in ("inputs", "outputs"))
    return Definition(fields["name"], inputs, outputs, tuple(Attribute(**each) for each in fields["attributes"]))


@dataclass(frozen=True)
class Tiling:
    """What the tiling has decided for a call.

    Attributes:
        key: The tiling key.
        blocks: The number of blocks.
        workspace_bytes: The size of the workspace, with the system's part.
        data: The tiling data.
        macros: Those that the kernel is compiled with.
        fields: The data by the names of the kernel's struct. It is empty if the kernel shows none.
    """

    key: int
    blocks: int
    workspace_bytes: int
    data: bytes
    macros: dict[str, str]
    fields: dict[str, Any]
