"""Settings that an earlier release recorded, fitted to the keys that today's has."""

import json
from dataclasses import is_dataclass
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from cohort_audit.bundled import CONF
from cohort_audit.settings.compose import compose
from cohort_audit.settings.record import plain, validate
from cohort_audit.settings.schema import Settings

T = TypeVar("T")


def restore_settings(recorded: dict[str, Any]) -> Settings:
    """A key that has been gained takes today's default, and one that has been lost is dropped."""
    shipped = {(path.parent.name, path.stem) for path in CONF.glob("*/*.yaml")}
    choices = [
        f"{group}={json.dumps(block['name'])}"
        for group, block in recorded.items()
        if isinstance(block, dict) and (group, str(block.get("name"))) in shipped
    ]
    return restore(Settings, recorded, plain(compose(choices)))


def restore(block: type[T], recorded: Any, defaults: Any = None) -> T:
    """Build any block so. A gained key that `defaults` lacks takes its field's own default."""
    return validate(block, _fitted(block, recorded, defaults))


def _fitted(kind: Any, recorded: Any, defaults: Any) -> Any:
    inner = get_args(kind)
    defaults = defaults if isinstance(defaults, dict) else {}
    if is_dataclass(kind) and isinstance(recorded, dict):
        return _fitted_block(kind, recorded, defaults)
    if get_origin(kind) is dict and isinstance(recorded, dict):
        # These keys are the user's own names, so none is added or dropped.
        return {key: _fitted(inner[1], own, defaults.get(key)) for key, own in recorded.items()}
    if get_origin(kind) is tuple and isinstance(recorded, list):
        return [_fitted(inner[0], own, None) for own in recorded]
    if type(None) in inner:
        return _fitted(inner[0], recorded, defaults)
    return recorded


def _fitted_block(block: Any, recorded: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    # A user's own survey or instrument must inherit nothing from ours.
    if block is not Settings and "name" in recorded and recorded["name"] != defaults.get("name"):
        defaults = {}
    kinds = get_type_hints(block)
    kept = {
        key: _fitted(kinds[key], own, defaults.get(key))
        for key, own in recorded.items()
        if key in kinds
    }
    return defaults | kept
