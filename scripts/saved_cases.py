"""Saved results with a changed value and right checksums, as only a faulty or forging writer leaves them."""

import contextlib
import inspect
import io
import json
import random
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import detecteval

ROOT = Path(__file__).resolve().parent.parent
SAVED = sorted((ROOT / "fixtures" / "saved").glob("*/*.detecteval"))
WASTE_TRUTH = ROOT / "detecteval" / "examples" / "waste" / "truth.json"
ODD_WHOLE_NUMBERS = (-2, -1, 0, 1, 2, 100, 2**31 - 1)
ODD_FRACTIONS = (-1.0, 0.0, 1e300, float("inf"), float("nan"))
ODD_VALUES = (None, True, "", "x", [], {}, 2**70, *ODD_WHOLE_NUMBERS, *ODD_FRACTIONS)


def parts_of(path: Path) -> dict[str, bytes]:
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def archive_of(parts: dict[str, Any], compression: int = zipfile.ZIP_STORED) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def arrays_in(entry: Any) -> Iterator[list[Any]]:
    """The type, shape and start of each."""
    if isinstance(entry, list) and len(entry) == 3 and str(entry[0])[:1] in "<|" and isinstance(entry[1], list):
        yield entry
    elif isinstance(entry, list | dict):
        for part in entry.values() if isinstance(entry, dict) else entry:
            yield from arrays_in(part)


def change_a_cell(rng: random.Random, contents: Any, arrays: bytearray) -> None:
    dtype, shape, start = rng.choice([entry for entry in arrays_in(contents) if all(entry[1])])
    cells = np.frombuffer(arrays, dtype, int(np.prod(shape)), start)
    odd = rng.choice(ODD_FRACTIONS if cells.dtype.kind == "f" else ODD_WHOLE_NUMBERS)
    # A value from the same array passes a check of the range, and may still break an order or a pairing.
    value = rng.choice([odd, cells[rng.randrange(cells.size)], cells.max()])
    cells[rng.randrange(cells.size)] = np.asarray(value).astype(dtype)


def change_an_entry(rng: random.Random, contents: Any) -> None:
    holder = contents[contents["document"]["command"]]
    while True:
        key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        if not (isinstance(holder[key], list | dict) and holder[key]) or rng.random() < 0.1:
            holder[key] = rng.choice(ODD_VALUES)
            return
        holder = holder[key]


def mutated(rng: random.Random, path: Path) -> bytes:
    parts = parts_of(path)
    contents, arrays = json.loads(parts["contents.json"]), bytearray(parts["arrays.bin"])
    if rng.random() < 0.6:
        change_a_cell(rng, contents, arrays)
    else:
        change_an_entry(rng, contents)
    return archive_of(parts | {"contents.json": json.dumps(contents), "arrays.bin": arrays})


def use(result: detecteval.Result) -> None:
    """Take its arrays through the kernels. Forged values may end in any exception, but never in a fault of memory."""
    for name, member in inspect.getmembers(type(result)):
        with contextlib.suppress(Exception):
            if isinstance(member, property):
                getattr(result, name)
            elif name.endswith("_curve"):
                getattr(result, name)(next(iter(result.to_dict()["classes"])))
    with contextlib.suppress(Exception):
        detecteval.evaluate(WASTE_TRUTH, result, errors=True, bootstrap=5)


def loader_accepts(rng: random.Random, folder: Path) -> bool:
    """Any exception of the loader but InputError is let through."""
    path = folder / "changed.detecteval"
    path.write_bytes(mutated(rng, rng.choice(SAVED)))
    try:
        result = detecteval.load(path)
    except detecteval.InputError:
        return False
    with warnings.catch_warnings(action="ignore"):
        use(result)
    return True
