"""Every public function and method says what it takes and gives, and has an example that runs."""

import contextlib
import doctest
import inspect
import re
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
from make_reference import entries_of, public_members, sections_of

import detecteval
from detecteval.data import spelling

EXAMPLES = Path(detecteval.__file__).parent / "examples"
PUBLIC = dict(public_members())


def run_examples(name, docstring, module):
    test = doctest.DocTestParser().get_doctest(docstring, dict(vars(module)), name, None, 0)
    outcome = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS).run(test)
    plt.close("all")
    return outcome


@pytest.mark.parametrize("name", PUBLIC)
def test_the_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    member = PUBLIC[name]
    outcome = run_examples(name, inspect.getdoc(member), sys.modules[member.__module__])
    assert (outcome.attempted > 0, outcome.failed) == (True, 0)


def test_the_examples_of_spelling_run():
    outcome = doctest.testmod(spelling)
    assert (outcome.attempted > 0, outcome.failed) == (True, 0)


@pytest.mark.parametrize("name", [name for name in PUBLIC if inspect.isfunction(PUBLIC[name])])
def test_every_parameter_and_the_result_are_described(name):
    docstring = inspect.getdoc(PUBLIC[name])
    signature = inspect.signature(PUBLIC[name])
    described = re.findall(r"(?m)^\*?(\w+) : ", docstring)
    assert [parameter for parameter in signature.parameters if parameter != "self"] == described
    assert signature.return_annotation is None or "\nReturns\n" in docstring


def test_the_evaluator_describes_its_options():
    described = re.findall(r"(?m)^(\w+) : ", inspect.getdoc(detecteval.Evaluator.__init__))
    assert described == list(inspect.signature(detecteval.Evaluator).parameters)


@pytest.fixture(scope="module")
def results():
    """One of each kind, with every option that adds a column."""
    waste = EXAMPLES / "waste"
    extras = {"bootstrap": 20, "groups": waste / "batches.csv", "prevalence": 0.1, "max_fpr": 0.2}
    sides = waste / "truth.json", waste / "checkpoints/epoch30.json"
    labels, scores = [0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]
    return [
        detecteval.evaluate(*sides, slices=waste / "sites.csv", strata="area", **extras),
        detecteval.compare(waste / "truth.json", waste / "checkpoints", strata="area", margin=0.1, **extras),
        detecteval.evaluate(EXAMPLES / "nodules/truth.csv", EXAMPLES / "nodules/marks.csv", protocol="luna16"),
        detecteval.check(*sides),
        detecteval.classify(labels, {"old": scores, "new": scores[::-1]}),
        detecteval.ranked(scores, labels, objects=3),
        detecteval.counts(tp=1, fp=2, fn=3, tn=4),
    ]


def documented_columns(member):
    heads = [head for head, _ in entries_of(sections_of(member).get("Columns", ""))]
    return {column for head in heads for column in head.split(", ")}


def frames_of(results, name):
    owner, attribute = name.split(".")
    for result in results:
        if getattr(type(result), attribute, None) is not getattr(getattr(detecteval, owner), attribute):
            continue
        with contextlib.suppress(detecteval.InputError):  # not every result has every table
            member = getattr(result, attribute)
            yield member(result._view().names()[0]) if callable(member) else member


# The columns of the confusion matrix are the classes' names.
@pytest.mark.parametrize("name", [n for n in PUBLIC if documented_columns(PUBLIC[n]) and n != "Result.confusion"])
def test_every_column_is_documented(name, results):
    documented = documented_columns(PUBLIC[name])
    if name in ("Result.per_slice", "Comparison.per_class"):
        documented |= documented_columns(PUBLIC["Result.per_class"])
    columns = {re.sub("_(low|high)", "", column) for frame in frames_of(results, name) for column in frame}
    columns = {re.sub("^pooled_.*", "pooled_COLUMN", column) for column in columns}
    assert columns
    assert columns - documented == set()
