"""No output destroys anything, and trouble with one has the right exit status."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from writers import write

import detecteval

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs a Unix shell, links and devices")
HEADER = "image,class,x,y,w,h,score\n"
EVALUATE = ("evaluate", "truth.csv", "parts/0.csv")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "truth.csv", "image,class,x,y,w,h\na,can,0,0,9,9\nb,can,0,0,9,9\n")
    write(tmp_path / "parts/0.csv", HEADER + "a,can,0,0,9,9,0.9\n")
    write(tmp_path / "parts/1.csv", HEADER + "b,can,0,0,9,9,0.1\n")


def shell(line):
    """RUN stands for a command that has warnings to print."""
    command = " ".join([f"'{sys.executable}'", "-m detecteval"])
    line = line.replace("RUN", " ".join(["TOOL", *EVALUATE])).replace("TOOL", command)
    return subprocess.run(["bash", "-o", "pipefail", "-c", line], capture_output=True, text=True, check=False)


@pytest.mark.parametrize("output", ["set/labels/val/a.txt", "set/images/val/a.jpg", "found/a.txt", "linked"])
@pytest.mark.parametrize("flag", ["--json", "--markdown"])
def test_an_input_is_kept_however_it_was_reached(cli, output, flag):
    write(Path("set/data.yaml"), "val: images/val\nnames: [can]\n")
    write(Path("set/images/val/a.jpg"), "no picture")
    os.link(write(Path("set/labels/val/a.txt"), "0 0.5 0.5 0.2 0.2\n"), "linked")
    write(Path("found/a.txt"), "0 0.5 0.5 0.2 0.2 0.9\n")
    before = Path(output).read_bytes()
    run = cli("evaluate", "set/data.yaml", "found", flag, output, "--report", "report")
    assert (run.status, Path(output).read_bytes()) == (2, before)
    assert "would be overwritten" in run.err
    assert not Path("report").exists()


@pytest.mark.parametrize("command", ["evaluate", "check"])
def test_a_shard_is_kept(cli, command):
    assert "among the inputs" in cli(command, "truth.csv", "parts/*.csv", "--json", "parts/1.csv").err


def test_the_demo_keeps_its_examples(cli):
    assert "among the inputs" in cli("demo", "demo", "--json", "demo/plastic.csv").err


def test_a_report_keeps_the_thresholds_that_were_applied():
    labels, scores = [0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]
    detecteval.classify(labels, {"a": scores, "b": scores}, threshold=0.3).report("r")
    before = Path("r/thresholds.json").read_bytes()
    with pytest.raises(detecteval.InputError, match=r"thresholds\.json', among the inputs"):
        detecteval.classify(labels, {"a": scores}, thresholds_from="r/thresholds.json").report("r")
    assert Path("r/thresholds.json").read_bytes() == before


@posix_only
@pytest.mark.parametrize(
    "line",
    [
        "(echo before; RUN --markdown /dev/stdout; echo after) > log",
        "(echo before; RUN --markdown log; echo after) > log",
        "(echo before >&2; RUN --markdown /dev/stderr; echo after >&2) 2> log",
        "ln -s /dev/fd/7 link; (echo before >&7; RUN --markdown link; echo after >&7) 7> log",
        "mkfifo pipe; (echo before; cat pipe; echo after) > log & RUN --markdown pipe; wait",
    ],
)
def test_a_stream_is_written_to(line):
    assert shell(line).returncode == 0
    lines = Path("log").read_text().splitlines()
    assert (lines[0], lines[-1]) == ("before", "after")
    assert any(line.startswith("| can |") for line in lines)


@posix_only
@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("RUN --require 'AP>0.1' 2>&1 | true", 0),
        ("RUN --require 'AP>0.9' --json /dev/stdout 2>&1 | true", 1),
        ("RUN --json - --markdown /dev/stderr >&- 2>&-", 0),
        ("RUN --protocol none 2>&1 | true", 2),
        ("RUN --protocol none 2>&-", 2),
        ("TOOL evaluate --help | true", 0),
        ("RUN --json /dev/null --markdown /dev/null", 0),
    ],
)
def test_a_closed_stream_does_not_change_the_status(line, status):
    run = shell(line)
    assert run.returncode == status
    assert "Exception" not in run.stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("line", ["RUN > /dev/full", "RUN --json /dev/full", "TOOL --version > /dev/full"])
def test_a_full_disk_is_named(line):
    run = shell(line)
    assert run.returncode == 2
    assert "Free some space" in run.stderr
    assert "Traceback" not in run.stderr


@posix_only
@pytest.mark.parametrize("place", ["loop", "loop/inside", "x" * 300, "truth.csv/inside"], ids=lambda place: place[:20])
def test_an_impossible_place_is_bad_usage(cli, place):
    Path("loop").symlink_to("loop")
    lines = [
        *([*EVALUATE, flag, place] for flag in ("--json", "--report", "--images", "--groups", "--thresholds-from")),
        ["demo", place],
        ["evaluate", place, "parts"],
        ["check", "truth.csv", place],
        ["compare", "truth.csv", place],
        ["compare", "truth.csv", "parts", place],
        ["classify", place],
    ]
    assert [line for line in lines if cli(*line).status != 2] == []


def test_a_read_only_file_stays(cli):
    write(Path("old.json"), "{}").chmod(0o444)
    if os.access("old.json", os.W_OK):
        pytest.skip("this user may write anything")
    assert (cli(*EVALUATE, "--json", "old.json").status, Path("old.json").read_text()) == (2, "{}")


def test_a_pattern_may_stand_for_one_file(cli):
    assert cli("check", "tr*.csv", "parts/*", "--json", "-").json["summary"]["predictions"] == 2
    assert "fits 2 files" in cli("classify", "parts/*.csv").err


@pytest.mark.parametrize("output", ["nope/../truth.csv", "nope/../parts/0.csv", "r/../truth.csv", "nope/../a.jpg"])
def test_a_missing_folder_hides_no_input(cli, output):
    kept = Path(os.path.normpath(output))
    write(Path("a.jpg"), "no picture")
    before = kept.read_bytes()
    assert (cli(*EVALUATE, "--json", output, "--report", "r").status, kept.read_bytes()) == (2, before)


@pytest.mark.parametrize(("arguments", "name"), [((*EVALUATE, "--report"), "index.html"), (("demo",), "plastic.csv")])
def test_a_missing_folder_hides_no_file_of_the_user(cli, arguments, name):
    own = write(Path("mine", name), "my own")
    assert (cli(*arguments, "nope/../mine").status, own.read_text()) == (2, "my own")


def test_a_report_through_a_missing_folder_is_found_and_replaced():
    result = detecteval.counts(tp=1, fp=1, fn=1, tn=1)
    assert result.report("nope/../r").samefile(result.report("nope/../r"))


@pytest.mark.parametrize(
    "output", ["r/index.html", "nope/../r/thresholds.json", "r/.detecteval-files", "r/figures", "r/index.html/x", "r"]
)
def test_an_output_is_none_of_the_reports_files(cli, output):
    run = cli(*EVALUATE, "--json", output, "--report", "r")
    assert (run.status, Path("r").exists()) == (2, False)
    assert "its own place" in run.err


def test_the_json_may_be_the_reports_own(cli):
    assert cli(*EVALUATE, "--markdown", "r/result.json", "--report", "r").status == 2
    for _ in range(2):
        assert cli(*EVALUATE, "--json", "r/result.json", "--report", "r").status == 0


def test_another_output_may_lie_in_the_reports_folder(cli):
    for _ in range(2):
        assert cli(*EVALUATE, "--json", "r/mine.json", "--markdown", "r/figures/mine.md", "--report", "r").status == 0
    assert Path("r/mine.json").read_text().startswith("{")
