"""The base of the records: a JSON object whose declared fields are also attributes."""

import functools
import types
import typing
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

_LONGEST_SHOWN = 120


class Record(dict[str, Any]):
    """Holds every field that Kettle wrote, so `record.x` is `record["x"]` and `json.dumps` works.

    A declared field that the JSON leaves out reads as None, or as empty if it is a list or a dict.
    """

    def __init__(self, fields: Mapping[str, Any]) -> None:
        declared = _declared_fields(type(self))
        super().__init__({key: _convert(value, declared.get(key)) for key, value in fields.items()})

    if not TYPE_CHECKING:  # A type checker that saw this would accept any misspelt name.

        def __getattr__(self, name: str) -> Any:
            declared = _declared_fields(type(self))
            if name not in declared:
                raise AttributeError(f"{type(self).__name__} has no field {name!r}")
            container = typing.get_origin(declared[name])
            return self.get(name, container() if container in (list, dict) else None)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *_declared_fields(type(self))]

    def __repr__(self) -> str:
        """Leaves out what is empty and elides what is long, such as samples."""
        shown = [
            f"{key}={text if len(text := repr(value)) <= _LONGEST_SHOWN else _elide(value, text)}"
            for key, value in self.items()
            if value not in (None, "", [], {})
        ]
        return f"{type(self).__name__}({', '.join(shown)})"


def _elide(value: object, text: str) -> str:
    if isinstance(value, list):
        return f"[... {len(value)} in all]"
    return "{...}" if isinstance(value, dict) else text[:_LONGEST_SHOWN] + "..."


@functools.cache
def _declared_fields(kind: type) -> dict[str, Any]:
    return typing.get_type_hints(kind)


def _convert(value: Any, kind: Any) -> Any:
    """Makes a record of each object within `value` that the annotation `kind` declares as one."""
    container, parts = typing.get_origin(kind), typing.get_args(kind)
    if value is None:
        return None
    if container in (types.UnionType, typing.Union):
        return _convert(value, parts[0])
    if container is list:
        return [_convert(item, parts[0]) for item in value]
    if container is dict:
        return {key: _convert(item, parts[1]) for key, item in value.items()}
    return kind(value) if isinstance(kind, type) and issubclass(kind, Record) else value
