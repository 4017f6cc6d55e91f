"""`--config`."""

import json
from pathlib import Path

import pytest

import detecteval


@pytest.fixture
def configured(cli, waste):
    def run(text, *flags, command="evaluate", encoding="utf-8"):
        Path("flags.toml").write_text(text, encoding, newline="")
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
        ('threshold = "high"', "error: flags.toml: threshold is 'high'. Give"),
        ('protocol = "voc"', "error: flags.toml: protocol is 'voc'"),
        ("threads = 0", "error: flags.toml: threads is 0"),
        ('require = "AP"', "error: flags.toml: require 'AP' is not"),
        ('groups = "none.csv"', "error: flags.toml: groups: none.csv: no such file"),
        ('rename = "a"', "NAME=VALUE"),
        ("evaluate = 1", "[evaluate]"),
        ('json = "flags.toml"', "among the inputs"),
        ("[evalute]\nseed = 1", "under one of [evaluate], [compare]"),
        ("[tool.detecteval]\nseed = 1", "neither a command nor a flag"),
        ("ci_level = 0.9\nci-level = 0.8", "given twice"),
        (r'groups = "runs\train.csv"', "single quotes"),
        ("seed = 1\r\n" + r'groups = "C:\Users\a.csv"', "single quotes"),
        ("localized = True", "lower case"),
        ('json = ["a", "b"]', "Give one value"),
        ("only-images = []", "empty list"),
        ('require = [["AP>0.5"]]', "one list of texts"),
    ],
)
def test_a_mistake_is_named(configured, text, words):
    run = configured(text)
    assert (run.status, words in run.err) == (2, True), run.err


def test_a_commands_threshold_replaces_the_shared_one(configured):
    settings = configured('threshold = 0.3\r\n[evaluate]\r\nat = "f1"\r\n', "--json", "-").json["settings"]
    assert (settings["threshold"], settings["at"]) == (None, "f1")


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ('[merge-classes]\nglass = "hard"\nmetal = "hard"', {"merge_classes": {"glass": "hard", "metal": "hard"}}),
        ("thresholds-from = {glass = 0.2}", {"thresholds_from": {"glass": 0.2}}),
        ("only-images = [1, 2, 3]", {"only_images": [1, 2, 3]}),
        (
            'merge-classes = {glass = "a, b"}\nonly-classes = ["a, b", "paper"]',
            {"merge_classes": {"glass": "a, b"}, "only_classes": ["a, b", "paper"]},
        ),
    ],
)
def test_lists_and_tables_mean_what_they_do_in_python(configured, waste, text, options):
    direct = json.loads(json.dumps(detecteval.evaluate(*waste, **options).to_dict()))
    assert configured(text, "--json", "-").json["classes"] == direct["classes"]


def test_a_tilde_is_the_home_folder(configured, monkeypatch, tmp_path):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    assert configured('json = "~/a.json"').status == 0
    assert (tmp_path / "home/a.json").is_file()


def test_it_may_hold_required_flags(cli):
    Path("flags.toml").write_text("tp = 9\nfp = 1\nfn = 3")
    assert cli("counts", "--config", "flags.toml", "--tn", 7, "--json", "-").json["summary"]["sensitivity"] == 0.75
    assert "required: --tn" in cli("counts", "--config", "flags.toml").err


def test_a_bad_flag_is_not_blamed_on_the_file(configured):
    assert "error: --threshold is 'high'" in configured("threshold = 0.3", "--threshold", "high").err


def test_a_flag_turns_off_a_switch_of_the_file(configured, cli, waste):
    plain = cli("evaluate", *waste)
    assert configured("localized = true\ndetails = true") != plain
    assert configured("localized = true\ndetails = true", "--no-localized", "--no-details") == plain
    assert cli("evaluate", *waste, "--no-localized", "--no-details") == plain
