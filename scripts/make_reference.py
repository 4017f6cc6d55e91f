"""Write docs/api.md from the declarations of the options and from the public docstrings.

python scripts/make_reference.py
"""

import ast
import inspect
import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import detecteval
from detecteval.api.keywords import help_of, type_name
from detecteval.cli.commands import COMMANDS, OutputOptions
from detecteval.cli.help import SECTIONS, section_of
from detecteval.data.spelling import flag_of
from detecteval.integrations.ultralytics import Validations
from detecteval.options.commands import EvaluatorOptions
from detecteval.options.inputs import MEANINGS
from detecteval.options.option import REQUIRED, Declared, declarations

PAGE = Path(__file__).resolve().parent.parent / "docs" / "api.md"
FUNCTIONS = ("evaluate", "compare", "check", "classify", "counts", "ranked", "load")
CLASSES = ("Evaluator", "Result", "Comparison")
CLASS_NAMED = {name: getattr(detecteval, name) for name in CLASSES} | {"Validations": Validations}
MADE_BY_US = ("Result", "Comparison", "Validations")  # users never call these classes
INTEGRATIONS = {"torchmetrics": "DetectionMetric", "transformers": "compute_metrics", "ultralytics": "attach"}
OPTIONS_OF = {name: COMMANDS[name].options for name in FUNCTIONS if name in COMMANDS} | {"Evaluator": EvaluatorOptions}
INTRODUCTION = """# API

Every public function, option and table. `scripts/make_reference.py` writes this page from the code; `help()` shows
the same with an example for each name. [Commands and results](reference.md) has the exit statuses and the JSON.

An option's flag is its keyword with hyphens: `max_dets=` is `--max-dets`. `None` always stands for the default.
An unknown keyword raises `TypeError`, and a value that cannot be used raises `InputError`."""


def public_members() -> Iterator[tuple[str, Any]]:
    """The functions and classes, and each class's own methods and properties."""
    for name in FUNCTIONS:
        yield name, getattr(detecteval, name)
    for name in CLASSES:
        public = getattr(detecteval, name)
        yield name, public
        yield from members_of(public, detecteval.Result if name == "Comparison" else object)


def members_of(public: type, inherited: type) -> Iterator[tuple[str, Any]]:
    for attribute, member in inspect.getmembers(public):
        if not attribute.startswith("_") and member is not getattr(inherited, attribute, None):
            yield f"{public.__name__}.{attribute}", member.fget if isinstance(member, property) else member


def sections_of(member: Any) -> dict[str, str]:
    """A docstring in NumPy's style, by heading. What comes before the first has the heading ""."""
    docstring = ast.get_docstring(member) if isinstance(member, ast.AST) else inspect.getdoc(member)
    introduction, *parts = re.split(r"(?m)^(\w+)\n-+\n", docstring or "")
    return {"": introduction} | dict(zip(parts[::2], parts[1::2], strict=True))


def entries_of(section: str) -> list[tuple[str, str]]:
    """Each unindented line, with the indented text under it."""
    return [(head, " ".join(body.split())) for head, body in re.findall(r"(?m)^(\S.*)\n((?: .*\n?)+)", section)]


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(cell.replace('|', 'or') for cell in row)} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def call_of(name: str, member: Any) -> str:
    """As it is typed, with the declared options folded into one word."""
    owner, _, attribute = name.rpartition(".")
    is_property = owner and isinstance(getattr(CLASS_NAMED[owner], attribute), property)
    if is_property or name in MADE_BY_US:
        return name
    options = declarations(OPTIONS_OF[name]) if name in OPTIONS_OF else {}
    own = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(member).parameters.values()
        if parameter.name != "self" and parameter.name not in options
    ]
    if options:
        own.append(inspect.Parameter("options", inspect.Parameter.VAR_KEYWORD))
    return f"{name}{inspect.Signature(own)}"


def member_blocks(name: str, member: Any) -> Iterator[str]:
    yield f"{'##' if name in CLASSES else '###'} `{call_of(name, member)}`"
    yield from docstring_blocks(member, declarations(OPTIONS_OF[name]) if name in OPTIONS_OF else {})


def integration_blocks(framework: str, name: str) -> Iterator[str]:
    """From the source, so that the page is the same whether or not the framework is installed."""
    source = Path(detecteval.__file__).parent / "integrations" / f"{framework}.py"
    definition = defined_in(ast.parse(source.read_bytes()), name)
    function = defined_in(definition, "__init__") if isinstance(definition, ast.ClassDef) else definition
    function.args.args = [argument for argument in function.args.args if argument.arg != "self"]
    for node in ast.walk(function.args):
        if isinstance(node, ast.arg):
            node.annotation = None
    yield f"### `integrations.{framework}.{name}({ast.unparse(function.args)})`"
    yield from docstring_blocks(definition, ())


def defined_in(tree: Any, name: str) -> Any:
    return next(node for node in tree.body if getattr(node, "name", None) == name)


def docstring_blocks(member: Any, options: Container[str]) -> Iterator[str]:
    """The declared `options` have tables of their own."""
    sections = sections_of(member)
    yield sections[""].strip()
    parameters = [(*head.partition(" : ")[::2], text) for head, text in entries_of(sections.get("Parameters", ""))]
    rows = [(f"`{parameter}`", kind, text) for parameter, kind, text in parameters if parameter not in options]
    if rows:
        yield table(["Parameter", "Type", "Meaning"], rows)
    for kind, text in entries_of(sections.get("Returns", "")):
        yield f"Returns `{kind}`. {text}"
    if columns := entries_of(sections.get("Columns", "")):
        yield table(["Column", "Meaning"], [(re.sub(r"[^,\s][^,]*", r"`\g<0>`", head), text) for head, text in columns])


def option_row(declared: Declared, takers: list[str]) -> list[str]:
    default = "required" if declared.option.default is REQUIRED else f"`{declared.option.default!r}`"
    kind = type_name(declared.type).removesuffix(" or None")
    meaning = help_of(declared)
    if declared.option.flag == "none":
        meaning += " It has no flag."
    return [f"`{declared.name}`", "name" if kind.startswith("Literal") else kind, default, meaning, ", ".join(takers)]


def option_blocks() -> Iterator[str]:
    distinct: list[Declared] = []
    for options in OPTIONS_OF.values():
        distinct += [declared for declared in declarations(options).values() if declared not in distinct]
    for title in (*SECTIONS, None):
        rows = [
            option_row(declared, [name for name, kind in OPTIONS_OF.items() if declared in declarations(kind).values()])
            for declared in distinct
            if section_of(declared) == title
        ]
        if rows:
            yield f"### {(title or 'others').capitalize()}"
            yield table(["Keyword", "Type", "Default", "Meaning", "Taken by"], rows)
    yield "### Output\n\nThese are flags of every command. In Python, the members of `Result` do the same."
    flags = declarations(OutputOptions).values()
    yield table(["Flag", "Meaning"], [(f"`{flag_of(flag.name)}`", help_of(flag)) for flag in flags])


def page() -> str:
    blocks = [INTRODUCTION, "## Options", *option_blocks()]
    blocks += ["## Types", table(["Type", "What may be given"], MEANINGS.items()), "## Functions"]
    for name, member in public_members():
        blocks += member_blocks(name, member)
    blocks.append("## Integrations")
    for framework, name in INTEGRATIONS.items():
        blocks += integration_blocks(framework, name)
    for name, member in [("Validations", Validations), *members_of(Validations, Mapping)]:
        blocks += member_blocks(name, member)
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
