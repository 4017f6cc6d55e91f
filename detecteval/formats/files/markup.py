"""Parsing XML and YAML safely: no entities, no code, bounded nesting."""

import io
import re
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from detecteval.data import limits
from detecteval.data.problems import CodedWarning, InputError
from detecteval.formats.files.decoding import decode, read_bytes, read_text

_LONGEST_CAUSE = 200


def _too_deep(origin: object) -> InputError:
    return InputError(f"{origin}: nested over {limits.NESTING} levels deep, which is the limit. Check the file.")


def read_xml(path: str | Path, encoding: str | None) -> tuple[Element, list[CodedWarning]]:
    """The root element. Tags come in lower case and without their namespace."""
    from defusedxml import DefusedXmlException

    data = read_bytes(path)
    text, warnings = decode(data, str(path), encoding or _declared_legacy_encoding(data))
    try:
        return _parse_xml(_without_declaration(text), path), warnings
    except ParseError as error:
        ends_early = "no element found" in str(error) or "unclosed" in str(error)
        cause = "is empty or truncated" if ends_early else "is not valid XML"
        raise InputError(f"{path}: the file {cause} ({error}). Mend it there, or export it again.") from None
    except DefusedXmlException:
        raise InputError(f"{path}: declares XML entities, which are never expanded. Write the text out.") from None


def _declared_legacy_encoding(data: bytes) -> str | None:
    declared = re.match(rb"\s*<\?xml[^>]*encoding=[\"']((?!utf)[\w.-]+)", data, re.IGNORECASE)
    return declared[1].decode() if declared else None


def _without_declaration(text: str) -> str:
    """The text is decoded already. Line breaks stay, so that errors name the right line."""
    return re.sub(r"\A\s*<\?xml[^>]*\?>", lambda declaration: "\n" * declaration[0].count("\n"), text)


def _parse_xml(text: str, origin: object) -> Element:
    from defusedxml.ElementTree import iterparse

    depth = 0
    element: Element
    for event, element in iterparse(io.StringIO(text), ("start", "end")):
        depth += 1 if event == "start" else -1
        if depth > limits.NESTING:
            raise _too_deep(origin)
        element.tag = element.tag.rpartition("}")[2].lower()
    return element  # the root is the last to end


def read_yaml(path: Path, encoding: str | None) -> tuple[Any, list[CodedWarning]]:
    """Every value stays text, so that a class called `no` or `007` keeps its name."""
    import yaml

    text, warnings = read_text(path, encoding)
    if len(text) > limits.YAML_BYTES:
        raise InputError(f"{path}: over {limits.YAML_BYTES // 2**20} MB, which is the limit for YAML. Check the file.")
    try:
        _check_yaml_depth(text, path)
        return yaml.load(text, yaml.BaseLoader), warnings
    except yaml.YAMLError as error:
        cause = " ".join(str(error).split())[:_LONGEST_CAUSE]
        raise InputError(f"{path}: not valid YAML ({cause}). Mend it there.") from None


def _check_yaml_depth(text: str, origin: object) -> None:
    import yaml

    depth = 0
    for event in yaml.parse(text, yaml.BaseLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            depth += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        if depth > limits.NESTING:
            raise _too_deep(origin)
