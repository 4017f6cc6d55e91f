"""`--config`."""

from pathlib import Path

import pytest


@pytest.fixture
def configured(cli, waste):
    def run(text, *flags, command="evaluate", encoding="utf-8"):
        Path("flags.toml").write_text(text, encoding)
        return cli(command, *waste, "--config", "flags.toml", *flags)

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_file_equals_the_flags(configured, cli, waste, encoding):
    text = """
        iou = [0.3, 0.6]
        max-dets = "1,5"
        localized = true
        errors = false
        ci_level = 0.9
        strata = ["area:900"]
        rename = {1 = "plastic"}
        require = "AP>0.99"
        json = "-"
        [evaluate]
        threshold = 0.25
        [compare]
        margin = 0.1
    """
    flags = "--iou 0.3,0.6 --max-dets 1,5 --localized --ci-level 0.9 --strata area:900 --rename 1=plastic"
    direct = cli("evaluate", *waste, *flags.split(), "--require", "AP>0.99", "--threshold", 0.25, "--json", "-")
    assert configured(text, encoding=encoding) == direct
    assert direct.status == 1


def test_the_command_line_wins(configured):
    text = 'protocol = "voc12"\nat = "f1"\nshared-threshold = true\nseed = 3'
    settings = configured(text, "--protocol", "voc07", "--threshold", 0.3, "--json", "-").json["settings"]
    assert (settings["protocol"], settings["threshold"], settings["at"]) == ("voc07", 0.3, None)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("protocol = voc12", "flags.toml: this is not TOML"),
        ('protocl = "voc12"', "Did you mean protocol?"),
        ("margin = 0.1", "under [compare]"),
        ('truth = "a.json"', "on the command line"),
        ('localized = "no"', "true or false"),
        ("threshold = true", "its value"),
        ("threshold = {a = 1}", "is a table"),
        ('threshold = "high"', "--threshold is 'high'"),
        ('rename = "a"', "NAME=VALUE"),
        ("evaluate = 1", "[evaluate]"),
        ('json = "flags.toml"', "among the inputs"),
    ],
)
def test_a_mistake_is_named(configured, text, words):
    run = configured(text)
    assert (run.status, words in run.err) == (2, True), run.err


def test_it_may_hold_required_flags(cli):
    Path("flags.toml").write_text("tp = 9\nfp = 1\nfn = 3")
    assert cli("counts", "--config", "flags.toml", "--tn", 7, "--json", "-").json["summary"]["sensitivity"] == 0.75
    assert "required: --tn" in cli("counts", "--config", "flags.toml").err
