"""What every result's JSON starts with. `schema` has the types of the rest."""

import itertools
from collections.abc import Iterable, Mapping
from typing import Any

from detecteval.analysis.schema import Header, Message, Settings
from detecteval.data import VERSION
from detecteval.data.problems import CodedWarning, one_per_code, valid_unicode

SCHEMA = "detecteval/1"
Document = dict[str, Any]  # for code that walks any command's document

_LONGEST_SETTING = 80  # characters in the signature; a longer setting is hashed
_HASH_DIGITS = 12
_LONGEST_LIST = 3  # a longer list that is evenly spaced is written as first:step:last
_STEP_DECIMALS = 9


def header(command: str, settings: Settings, warnings: Iterable[CodedWarning]) -> Header:
    return {
        "schema": SCHEMA,
        "command": command,
        "settings": settings,
        "signature": signature(command, settings),
        "warnings": as_messages(one_per_code(warnings)),
    }


def as_messages(warnings: Iterable[CodedWarning]) -> list[Message]:
    messages = []
    for warning in warnings:
        message: Message = {"code": warning.code, "message": valid_unicode(warning.message)}
        if warning.fix:
            message["fix"] = list(map(valid_unicode, warning.fix))
        messages.append(message)
    return messages


def numbers_of(record: Mapping[str, Any]) -> dict[str, Any]:
    """A record without what is nested in it."""
    return {key: value for key, value in record.items() if not isinstance(value, dict | list)}


def value_at(record: Any, path: Iterable[str]) -> Any:
    """None where the path leads nowhere."""
    for key in path:
        record = (record or {}).get(key)
    return record


def positive_label(document: Mapping[str, Any]) -> str | None:
    """The label that `classify` took as positive. None where it scored each class against the rest."""
    label: str | None = document["settings"].get("positive")
    return label


def signature(command: str, settings: Settings) -> str:
    """The version and the settings in force, as one line."""
    parts = [f"detecteval {VERSION} {command}"]
    for name, value in settings.items():
        if value is not None and value is not False:
            parts.append(f"{name}={_brief(value)}")
    return " | ".join(parts)


def _brief(value: object) -> str:
    text = _as_text(value)
    if len(text) <= _LONGEST_SETTING:
        return text
    import hashlib

    return "sha256:" + hashlib.sha256(text.encode()).hexdigest()[:_HASH_DIGITS]


def _as_text(value: object) -> str:
    if isinstance(value, dict):
        return ",".join(f"{key}:{_brief(item)}" for key, item in value.items())
    if isinstance(value, list):
        return _list_as_text(value)
    if value is True:
        return "yes"
    return " ".join(str(value).split())


def _list_as_text(values: list[Any]) -> str:
    steps = {
        round(later - earlier, _STEP_DECIMALS)
        for earlier, later in itertools.pairwise(values)
        if isinstance(earlier, float) and later
    }
    if len(values) > _LONGEST_LIST and len(steps) == 1:
        return f"{values[0]}:{steps.pop()}:{values[-1]}"
    return ",".join(map(_brief, values))
