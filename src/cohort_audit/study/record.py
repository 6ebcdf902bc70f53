"""The base of every block of settings."""

from typing import TypeVar, cast, dataclass_transform

from pydantic import ConfigDict, Field
from pydantic.dataclasses import dataclass

T = TypeVar("T")

_STRICT = ConfigDict(extra="forbid", coerce_numbers_to_str=True, defer_build=True)


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(Field,))
def record(cls: type[T]) -> type[T]:
    """Make a frozen dataclass that checks its fields and rejects unknown keys."""
    return cast("type[T]", dataclass(cls, frozen=True, kw_only=True, config=_STRICT))
