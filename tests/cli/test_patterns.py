"""Windows' shells pass patterns as they were typed."""

import pytest
from writers import write

HEADER = "image,class,x,y,w,h,score\n"
HIT_A, HIT_B, MISS_A = "a,can,0,0,9,9,0.9\n", "b,can,0,0,9,9,0.1\n", "a,can,50,50,9,9,0.1\n"


@pytest.fixture(autouse=True)
def files(tmp_path):
    write(tmp_path / "truth.csv", "image,class,x,y,w,h\na,can,0,0,9,9\nb,can,0,0,9,9\n")
    contents = {"old": HIT_A, "new/e2": MISS_A, "new/e10": HIT_A + HIT_B, "parts/0": HIT_A, "parts/1": HIT_B}
    for name, rows in contents.items():
        write(tmp_path / f"{name}.csv", HEADER + rows)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["new/*.csv"], {"e2": 0, "e10": 1}),
        (["old.csv", "new/*.csv"], {"old": 0.5, "e2": 0, "e10": 1}),
        (["new/e10.csv", "new/*.csv"], {"e10": 1, "e2": 0}),
        (["old.csv", "new/*.csv", "--baseline", "e10"], {"old": 0.5, "e2": 0, "e10": 1}),
        (["o*.csv", "new/e1?.csv"], {"old": 0.5, "e10": 1}),
        (["new/*.csv", "parts/*.csv"], {"e2": 0, "e10": 1, "*": 1}),  # files that share no image are shards
    ],
)
def test_compare_expands_a_pattern_of_models(cli, arguments, expected):
    models = cli("compare", "truth.csv", *arguments, "--protocol", "voc12", "--bootstrap", 20, "--json", "-").json
    assert [(name, model["summary"]["AP"]) for name, model in models["models"].items()] == list(expected.items())


@pytest.mark.parametrize("command", ["evaluate", "check"])
def test_a_pattern_may_stand_for_a_saved_result(cli, command):
    assert cli("evaluate", "truth.csv", "old.csv", "--save", "base-1.detecteval").status == 0
    assert cli(command, "truth.csv", "base-*") == cli(command, "truth.csv", "base-1.detecteval")
    assert cli("evaluate", "truth.csv", "old.csv", "--save", "base-2.detecteval").status == 0
    assert "fits 2 files" in cli(command, "truth.csv", "base-*.detecteval").err
