"""`demo`: the built-in examples, run as the commands that a user would type."""

import contextlib
import shlex
from pathlib import Path

import detecteval
from detecteval.analysis.document import header
from detecteval.api.results import Result
from detecteval.cli.parser import parse
from detecteval.data.files_read import recording
from detecteval.data.problems import InputError
from detecteval.report.writers.files import real_place, write_whole

_ORIGINALS = Path(__file__).parent.parent / "examples"
# By name: a title, and the command line.
EXAMPLES = {
    "waste": (
        "A detector of plastic, glass, metal and paper",
        "evaluate waste/truth.json waste/checkpoints/epoch30.json",
    ),
    "checkpoints": ("Its three checkpoints", "compare waste/truth.json waste/checkpoints --baseline epoch10"),
    "plastic": ("Ten judged predictions against ten objects, step by step", "ranked plastic.csv --objects 10"),
    "screening": (
        "Tuberculosis screening against the WHO target",
        "classify tuberculosis.csv --label tb --score score --target who-tb-2014",
    ),
    "imbalanced": (
        "Rare positives: alike in ROC, far apart in PR",
        "classify imbalanced.csv --label ill --score logistic forest",
    ),
}


def demo(folder: Path) -> Result:
    place = real_place(folder)
    _write_examples(place)
    examples = {}
    with contextlib.chdir(place), recording() as marks:
        for name, (title, line) in EXAMPLES.items():
            examples[name] = {
                "title": title,
                "command_line": f"detecteval {line}",
                "result": _result_of(line).to_dict(),
            }
    document = {**header("demo", {}, []), "folder": str(folder), "examples": examples, "inputs": {}}
    return Result(document, _read=frozenset(marks))


def _result_of(line: str) -> Result:
    options = parse(shlex.split(line))
    function = getattr(detecteval, options.pop("command"))
    result: Result = function(**options)
    return result


def _write_examples(folder: Path) -> None:
    """Writes nothing if any file would replace one of the user's."""
    originals = [path for path in _ORIGINALS.rglob("*") if path.is_file()]
    files = {folder / path.relative_to(_ORIGINALS): path.read_bytes() for path in originals}
    for path, content in files.items():
        if path.is_file() and path.read_bytes() != content:
            raise InputError(f"{path}: exists and differs from the example. Move it, or give the demo another folder.")
    for path, content in files.items():
        if not path.is_file():
            write_whole(path, content)
