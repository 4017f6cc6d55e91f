"""Every function checks its options alike, and says what is wrong in the caller's own terms."""

import inspect
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from two_boxes import FOUND, TRUTH
from writers import write

import detecteval
from detecteval import InputError
from detecteval.data.spelling import flag_of

CALLS = {
    "evaluate": lambda **options: detecteval.evaluate(TRUTH, FOUND, **options),
    "compare": lambda **options: detecteval.compare(TRUTH, {"a": FOUND, "b": FOUND}, **options),
    "check": lambda **options: detecteval.check(TRUTH, FOUND, **options),
    "classify": lambda **options: detecteval.classify([0, 1], [0.2, 0.8], **options),
    "counts": lambda **options: detecteval.counts(**{"tp": 1, "fp": 2, "fn": 3, "tn": 4} | options),
    "ranked": lambda **options: detecteval.ranked([0.9], [True], **{"objects": 1} | options),
    "Evaluator": detecteval.Evaluator,
}


def keywords_of(function):
    parameters = inspect.signature(getattr(detecteval, function)).parameters
    return {name: parameter for name, parameter in parameters.items() if parameter.kind is parameter.KEYWORD_ONLY}


def taking(*names):
    return [(function, name) for function in CALLS for name in keywords_of(function) if name in names]


SWITCHES = [
    (function, name)
    for function in CALLS
    for name, parameter in keywords_of(function).items()
    if parameter.annotation is bool
]
WHOLE_NUMBERS = taking("threads", "seed", "bootstrap", "max_dets", "tp")
SHARES = taking("ci_level", "prevalence", "max_fpr", "threshold", "iou")


@pytest.mark.parametrize(("function", "name"), SWITCHES)
def test_text_is_no_truth_value(function, name):
    with pytest.raises(InputError, match=f"`{name}` is 'no'. Give True or False"):
        CALLS[function](**{name: "no"})


@pytest.mark.parametrize("value", [True, np.True_, 1])
def test_what_is_true(value):
    assert CALLS["evaluate"](localized=value).to_dict()["settings"]["localized"] is True


@pytest.mark.parametrize(("function", "name"), [*WHOLE_NUMBERS, *SHARES])
@pytest.mark.parametrize("value", [True, np.True_, "many", float("nan"), object()])
def test_what_is_no_number(function, name, value):
    with pytest.raises(InputError, match=f"^`{name}` is "):
        CALLS[function](**{name: value})


def test_numpy_numbers_are_numbers():
    plain = {"threshold": 0.5, "threads": 1, "bootstrap": 20, "max_dets": [1, 5], "iou": 0.5, "class_offset": 0}
    numpy = {name: np.array(value)[()] for name, value in plain.items()} | {"threshold": np.float32(0.5)}
    assert CALLS["evaluate"](**numpy).to_dict() == CALLS["evaluate"](**plain).to_dict()


@pytest.mark.parametrize("function", ["evaluate", "compare", "check", "classify"])
def test_none_stands_for_the_default(function):
    nothing = dict.fromkeys(keywords_of(function))
    assert CALLS[function](**nothing).to_dict() == CALLS[function]().to_dict()


@pytest.mark.parametrize("function", CALLS)
def test_an_unknown_keyword_is_a_type_error(function):
    with pytest.raises(TypeError, match=f"{function}.*unexpected keyword argument 'colour'"):
        CALLS[function](colour="red")


def test_a_misspelt_keyword_gets_a_suggestion():
    with pytest.raises(TypeError, match="Did you mean 'max_dets'"):
        CALLS["evaluate"](maxdets=5)


def test_a_missing_count_is_a_type_error():
    with pytest.raises(TypeError, match="'tn'"):
        detecteval.counts(tp=1, fp=2, fn=3)


@pytest.mark.parametrize("command", [name for name in CALLS if name != "Evaluator"])
def test_every_keyword_is_a_flag(command, cli, capsys):
    with pytest.raises(SystemExit):
        cli(command, "--help")
    listed = capsys.readouterr().out.split()
    assert {name for name in keywords_of(command) if flag_of(name) not in listed} <= {"executor", "classes"}


def test_the_command_names_flags_and_python_keywords(cli, waste):
    assert "--max-dets is 0. Give a whole number from 1 up." in cli("evaluate", *waste, "--max-dets", "0").err
    with pytest.raises(InputError, match=r"^`max_dets` is 0\. Give a whole number from 1 up\.$"):
        detecteval.evaluate(*waste, max_dets=0)


def test_a_worker_words_its_messages_for_the_caller(cli, tmp_path, monkeypatch):
    truth = write(tmp_path / "truth.csv", "image,class,x,y,w,h\na,cat,0,0,9,9\n")
    found = write(tmp_path / "found.csv", "image,class,x,y,w,h,score\na,cat,0,0,9,9,0.9\na,cat,0,0,9,9,high\n")
    with ThreadPoolExecutor(1) as pool:
        with pytest.raises(InputError, match="skip_invalid=True would"):
            detecteval.evaluate(truth, found, executor=pool)
        evaluate = detecteval.evaluate
        monkeypatch.setattr(detecteval, "evaluate", lambda **given: evaluate(**given, executor=pool), raising=False)
        assert "--skip-invalid would" in cli("evaluate", truth, found).err
