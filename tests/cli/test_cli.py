import json
import os
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from conftest import ROOT
from scenes import random_scene

import detecteval


def test_json_on_standard_output_is_the_functions_result(cli, waste):
    run = cli("evaluate", *waste, "--iou", "0.3,0.6", "--max-dets", "1,300", "--threshold", "0.2", "--json", "-")
    assert run.json == detecteval.evaluate(*waste, iou=[0.3, 0.6], max_dets=[1, 300], threshold=0.2).to_dict()


def test_unmet_requirement_exits_with_1_and_still_writes(cli, waste):
    run = cli("evaluate", *waste, "--require", "AP>0.99", "--json", "out/result.json")
    assert (run.status, "NOT MET" in run.out) == (1, True)
    assert json.loads(Path("out/result.json").read_text())["requirements"][0]["met"] is False


@pytest.mark.usefixtures("either_kernel")
@pytest.mark.parametrize(
    ("text", "words"),
    [
        (None, ["no such file"]),
        ("", ["empty"]),
        ('[{"image_id": 1,\n "bbox": [1, 2', ["line 2", "truncated"]),
        ('[{"image_id": 1,}]' + " " * 50, ["line 1", "not valid JSON"]),
        ('[{"image_id": 1, "category_id": 1, "bbox": [1, 2, 3], "score": 1}]', ["[0]", "four numbers"]),
        ('[{"image_id": 1, "category_id": 1, "bbox": [1, 2, 3, 4]}]', ["[0]", "score is missing"]),
        ('[{"image_id": 1, "category_id": 1, "bbox": [1, 2, 3, NaN], "score": 1}]', ["[0]", "NaN"]),
        ('[{"image_id": 907, "category_id": 1, "bbox": [1, 2, 3, 4], "score": 1}]', ["907", "truth.json"]),
        ("[1]", ["not an object"]),
        ('{"a": 1}', ["annotations"]),
    ],
)
def test_bad_files_exit_with_2(cli, waste, text, words):
    if text is not None:
        Path("bad.json").write_text(text)
    run = cli("evaluate", waste[0], "bad.json", "--json", "out.json")
    assert (run.status, run.out, run.err.count("\n"), Path("out.json").exists()) == (2, "", 1, False)
    assert [word for word in ["bad.json", *words] if word not in run.err] == []


@pytest.mark.parametrize(
    "flags", ["--iou 50", "--max-dets 0", "--protocol cocoa", "--threshold nan", "--threads 0", "--thresh 1"]
)
def test_bad_flags_exit_with_2(cli, waste, flags):
    run = cli("evaluate", *waste, *flags.split())
    assert (run.status, flags.split()[0] in run.err) == (2, True)


def test_swapped_files_are_explained(cli, waste):
    assert "truth first" in cli("evaluate", *waste[::-1]).err


def test_a_bug_exits_with_3(cli, monkeypatch):
    monkeypatch.setattr("detecteval.cli.run.call", lambda options: 1 / 0)
    assert cli("demo").status == 3


def test_an_input_is_never_overwritten(cli, waste):
    Path("found.json").write_text("[]")
    assert cli("evaluate", waste[0], "found.json", "--json", "./found.json").status == 2
    assert Path("found.json").read_text() == "[]"


def test_a_failed_write_leaves_the_old_file(cli, waste, monkeypatch):
    def fill_the_disk(path, content):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    Path("out.json").write_text("old")
    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    assert cli("evaluate", *waste, "--json", "out.json").status == 2
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("out.json", "old")]


def test_same_bytes_whatever_the_threads_or_kernels(cli, monkeypatch):
    for name, side in zip(("t.json", "p.json"), random_scene(3, images=400), strict=True):
        Path(name).write_text(json.dumps(side))
    outputs = {cli("evaluate", "t.json", "p.json", "--threads", threads, "--json", "-").out for threads in (1, 2, 5)}
    monkeypatch.setenv("DETECTEVAL_KERNELS", "numpy")
    assert outputs == {cli("evaluate", "t.json", "p.json", "--json", "-").out} != {""}


def test_coco_in_and_json_out_loads_nothing_heavy(waste):
    program = (
        "import sys; from detecteval.cli import main; status = main(sys.argv[1:]);"
        "heavy = {'pandas', 'scipy', 'seaborn', 'matplotlib'} & set(sys.modules);"
        "sys.exit(str(heavy) if heavy else status)"
    )
    run = subprocess.run(
        [sys.executable, "-c", program, "evaluate", *waste, "--json", "-"], capture_output=True, check=False
    )
    assert (run.returncode, run.stderr) == (0, b"")


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_on_terminals_only(terminal):
    program = (
        "import time; from detecteval.cli import console; from detecteval.data.progress import announce\n"
        "import rich.console, rich.status; console._PATIENCE = 0.01\n"
        "with console.progress(): announce('Matching'); time.sleep(0.5)\n"
        "import sys; print('end', file=sys.stderr)"
    )
    ours, theirs = os.openpty() if terminal else os.pipe()
    subprocess.run([sys.executable, "-c", program], stderr=theirs, env=os.environ | {"TERM": "xterm"}, check=True)
    assert (b"Matching" in os.read(ours, 100_000)) is terminal
    os.close(ours), os.close(theirs)


def test_demo_says_constructed_and_keeps_changed_files(cli):
    run = cli("demo", "here")
    assert (run.status, "constructed" in run.out) == (0, True)
    assert max(len(line) for line in run.out.splitlines() if not line.startswith("$")) <= 80
    Path("here/plastic.csv").write_text("mine")
    assert (cli("demo", "here").status, Path("here/plastic.csv").read_text()) == (2, "mine")


def test_fixtures_are_the_shipped_examples(examples):
    for name in ("plastic.csv", "tuberculosis.csv"):
        assert (ROOT / "fixtures" / name).read_bytes() == (examples / name).read_bytes()


def test_version_is_the_packages():
    assert detecteval.__version__ == tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]


@pytest.mark.skipif(os.name == "nt", reason="needs a named pipe")
def test_ctrl_c_stops_quietly_and_writes_nothing(waste, tmp_path):
    os.mkfifo(pipe := tmp_path / "endless")
    command = [sys.executable, "-m", "detecteval", "evaluate", waste[0], pipe, "--json", tmp_path / "out.json"]

    def with_default_handler():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=with_default_handler) as process, pipe.open("w"):
        process.send_signal(signal.SIGINT)  # opening the pipe waited until the command was reading it
        assert (process.wait(60), process.stderr.read()) == (130, b"")
    assert list(tmp_path.iterdir()) == [pipe]


def test_a_name_that_the_file_system_refuses_exits_with_2(cli, waste):
    assert cli("evaluate", *waste, "--json", "x" * 5000).status == 2


@pytest.mark.skipif(sys.platform == "win32", reason="it has no /dev/stdin")
def test_predictions_from_a_pipe(waste, answers):
    command = [sys.executable, "-m", "detecteval", "evaluate", waste[0], "/dev/stdin", "--json", "-"]
    printed = subprocess.check_output(command, input=waste[1].read_bytes())
    assert json.loads(printed)["summary"]["AP"] == pytest.approx(answers["waste"]["epoch10"][0], abs=1e-12)
