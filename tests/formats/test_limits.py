"""Past a limit comes a clear refusal, within a memory cap that the input would burst."""

import gzip
import json
import subprocess
import sys

import openpyxl
import pytest
from scenes import tiny_scene

resource = pytest.importorskip("resource")
BOX = (0, 0, 9, 9)
LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
ALIASES = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


def far_cell(path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(path)


def huge_image():
    truth = tiny_scene([(1, "a", BOX)], [])[0]
    truth["images"][0]["width"] = 10**12
    return json.dumps(truth)


CASES = {
    "deep.json": (lambda: '{"annotations": ' + "[" * 10**6, "nested"),
    "deep.xml": (lambda: "<annotation>" * 10**6, "nested"),
    "deep.yaml": (lambda: "[" * 10**5, "nested"),
    "laughs.xml": (lambda: f'<!DOCTYPE a [<!ENTITY e0 "ha">{LAUGHS}]><annotation>&e10;</annotation>', "entities"),
    "laughs.yaml": (lambda: f"a0: &a0 x\n{ALIASES}val: .\nnames: *a12", "not a class number"),
    "code.yaml": (lambda: "val: !!python/object/apply:builtins.print [ran]", "neither images nor labels"),
    "bomb.json.gz": (lambda: gzip.compress(b" " * 10**7) * 400, "limit"),
    "sparse.xlsx": (None, "limit"),
    "huge.json": (huge_image, "limit"),
    "crowded.txt": (lambda: "0 0.5 0.5 0.1 0.1\n" * 100_001, "limit"),
}


def refusal(*arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))

    command = [sys.executable, "-m", "detecteval", "check", *arguments, "--threads", "2"]
    run = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap, check=False)
    assert (run.returncode, run.stdout, len(run.stderr) < 600) == (2, "", True), run.stderr[-2000:]
    return run.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
@pytest.mark.parametrize("name", CASES)
def test_files_past_a_limit(tmp_path, name):
    make, words = CASES[name]
    if make is None:
        far_cell(tmp_path / name)
    else:
        (tmp_path / name).write_bytes(content.encode() if isinstance(content := make(), str) else content)
    assert words in refusal(tmp_path / name)


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
@pytest.mark.usefixtures("either_kernel")
def test_too_many_overlapping_pairs(tmp_path):
    for side, line in (("truth", "0 0.5 0.5 0.1 0.1\n"), ("found", "0 0.5 0.5 0.1 0.1 0.9\n")):
        (tmp_path / side).mkdir()
        (tmp_path / side / "a.txt").write_text(line * 20_000)
    assert "limit" in refusal(tmp_path / "truth", tmp_path / "found", "--protocol", "coco", "--max-dets", "99999")
