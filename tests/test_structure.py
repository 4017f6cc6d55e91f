"""Rules of the source that import-linter and ruff cannot express."""

import ast
import graphlib
import re

from conftest import ROOT

MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): ast.parse(path.read_bytes())
    for path in (ROOT / "detecteval").rglob("*.py")
}


def imports_of(tree):
    """Those inside functions and under TYPE_CHECKING too."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                submodule = f"{node.module}.{alias.name}"
                yield submodule if submodule in MODULES else node.module


def test_there_is_no_import_circle():
    graph = {name: set(imports_of(tree)) & MODULES.keys() for name, tree in MODULES.items()}
    assert set(graphlib.TopologicalSorter(graph).static_order()) == set(MODULES)


def strings_of(tree):
    """Without docstrings."""
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    constants = (node for node in ast.walk(tree) if isinstance(node, ast.Constant) and node not in docstrings)
    return [node.value for node in constants if isinstance(node.value, str)]


def test_no_message_spells_the_flag_of_a_keyword_itself():
    """Messages call `spell`, so that Python's callers are not told of flags."""
    from detecteval.cli.commands import COMMANDS
    from detecteval.data.spelling import flag_of
    from detecteval.options.option import declarations

    flags = {
        flag_of(name) for command in COMMANDS.values() if command.options for name in declarations(command.options)
    }
    # The gates' flags are also their `expression` in the JSON, which stays as released.
    flags -= {"--fail-on-regression", "--fail-on-class-regression"}
    for_the_command_alone = ("detecteval.cli", "detecteval.data.warning_codes")
    spelt = [
        (name, text)
        for name, tree in MODULES.items()
        if not name.startswith(for_the_command_alone)
        for text in strings_of(tree)
        if flags.intersection(re.findall(r"--[a-z-]+", text))
    ]
    assert spelt == []


def asks_what_a_document_holds(node):
    """As in `"errors" in document` or `document["command"] == ...`."""
    if not isinstance(node, ast.Compare):
        return False
    has_key = isinstance(node.left, ast.Constant) and isinstance(node.ops[0], ast.In | ast.NotIn)
    if has_key and ast.unparse(node.comparators[0]).endswith("document"):
        return True
    return ast.unparse(node.left).endswith(("document['command']", "view.command"))


def test_only_views_ask_which_kind_of_result_they_hold():
    def askers(*packages):
        trees = {name: tree for name, tree in MODULES.items() if name.startswith(packages)}
        return {name for name, tree in trees.items() if any(map(asks_what_a_document_holds, ast.walk(tree)))}

    views = askers("detecteval.report.views")
    assert views
    assert askers("detecteval.report", "detecteval.api", "detecteval.cli") == views
