"""What every result's JSON starts with."""

from collections.abc import Iterable, Mapping
from typing import Any

from detecteval.data import VERSION
from detecteval.data.problems import CodedWarning, one_per_code, valid_unicode

SCHEMA = "detecteval/1"
Document = dict[str, Any]


def new_document(command: str, settings: dict[str, Any], warnings: Iterable[CodedWarning], **content: Any) -> Document:
    return {
        "schema": SCHEMA,
        "command": command,
        "settings": settings,
        "signature": _signature(command, settings),
        "warnings": [{"code": code, "message": valid_unicode(message)} for code, message in one_per_code(warnings)],
        **content,
    }


def numbers_of(record: Mapping[str, Any]) -> dict[str, Any]:
    """A record without what is nested in it."""
    return {key: value for key, value in record.items() if not isinstance(value, dict | list)}


def _signature(command: str, settings: dict[str, Any]) -> str:
    parts = [f"{name}={_brief(value)}" for name, value in settings.items() if value is not None and value is not False]
    return " | ".join([f"detecteval {VERSION} {command}", *parts])


def _brief(value: Any) -> str:
    if isinstance(value, dict):
        text = ",".join(f"{key}:{_brief(item)}" for key, item in value.items())
    elif isinstance(value, list):
        steps = {round(b - a, 9) for a, b in zip(value, value[1:], strict=False) if isinstance(a, float) and b}  # noqa: RUF007
        evenly_spaced = len(value) > 3 and len(steps) == 1
        text = f"{value[0]}:{steps.pop()}:{value[-1]}" if evenly_spaced else ",".join(map(_brief, value))
    else:
        text = "yes" if value is True else " ".join(str(value).split())
    if len(text) <= 80:
        return text
    import hashlib

    return "sha256:" + hashlib.sha256(text.encode()).hexdigest()[:12]
