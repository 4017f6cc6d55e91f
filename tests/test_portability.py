"""What differs on Windows and macOS. A release runs these on each platform, against the wheel."""

import errno
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path, PurePosixPath, PureWindowsPath

import pytest

import detecteval
from detecteval.data.spelling import naming_flags, spell
from detecteval.formats.files.folders import below_shared_folder
from detecteval.report.writers.files import cannot_write
from detecteval.report.writers.folders import write_folder

WASTE = Path(detecteval.__file__).parent / "examples" / "waste"
TRUTH, FOUND = WASTE / "truth.json", WASTE / "checkpoints" / "epoch30.json"
on_windows = pytest.mark.skipif(sys.platform != "win32", reason="only Windows locks open files")


def command(*arguments, python_flags=(), **environment):
    words = [sys.executable, *python_flags, "-m", "detecteval", *arguments]
    return subprocess.run(words, env=os.environ | environment, capture_output=True, stdin=subprocess.DEVNULL)


def write_classes(path, names):
    truth = json.loads(TRUTH.read_bytes())
    for category, name in zip(truth["categories"], names, strict=True):
        category["name"] = name
    path.write_bytes(json.dumps(truth, ensure_ascii=False).encode())
    return path


@pytest.mark.parametrize(
    ("files", "names"),
    [
        ([PurePosixPath("/a/b/x.txt"), PurePosixPath("/a/bc/x.txt")], ["b/x.txt", "bc/x.txt"]),
        ([PurePosixPath("/a/x.txt")], ["x.txt"]),
        ([PureWindowsPath(r"C:\a\x.txt"), PureWindowsPath(r"C:\a\b\x.txt")], ["x.txt", "b/x.txt"]),
        ([PureWindowsPath(r"C:\a\x.txt"), PureWindowsPath(r"D:\a\x.txt")], ["C:/a/x.txt", "D:/a/x.txt"]),
    ],
)
def test_files_are_named_with_slashes_even_across_drives(files, names):
    assert below_shared_folder(files) == names


@pytest.mark.parametrize(
    ("platform", "advice"), [("linux", "--rename 'red light=stop'"), ("win32", '--rename "red light=stop"')]
)
def test_advice_is_quoted_for_the_platforms_shell(platform, advice, monkeypatch):
    monkeypatch.setattr(sys, "platform", platform)
    with naming_flags():
        assert spell("rename", {"red light": "stop"}) == advice
        assert spell("protocol", "lvis") == "--protocol lvis"


def test_what_file_managers_leave_in_a_folder_is_passed_over(tmp_path):
    shutil.copy(FOUND, tmp_path / "part-0.json")
    for name in ("Thumbs.db", "desktop.ini", ".DS_Store"):
        (tmp_path / name).write_bytes(b"\xd0\xcf\x11\xe0")
    assert detecteval.evaluate(TRUTH, tmp_path).warnings == detecteval.evaluate(TRUTH, FOUND).warnings


def test_a_folder_is_called_one_although_windows_only_denies_access(tmp_path, monkeypatch):
    def denied(*_):
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(Path, "open", denied)
    with pytest.raises(detecteval.InputError, match="this is a folder"):
        detecteval.load(tmp_path)


def test_on_windows_a_denied_file_may_be_open_elsewhere(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert "Close any program" in str(cannot_write("a.csv", PermissionError(errno.EACCES, "Access is denied")))


@on_windows
def test_a_report_with_an_open_table_is_refused_and_then_replaced(tmp_path):
    write_folder(tmp_path, {"a.csv": b"old", "page": b"old"}, last="page")
    new = {"a.csv": b"new", "page": b"new"}
    with (tmp_path / "a.csv").open("rb"), pytest.raises(detecteval.InputError, match="Close any program"):
        write_folder(tmp_path, new, last="page")
    write_folder(tmp_path, new, last="page")
    assert {path.name: path.read_bytes() for path in tmp_path.glob("[!.]*")} == new


def test_a_report_is_not_drafted_in_a_private_folder(tmp_path, monkeypatch):
    """On Windows a file inherits its folder's permissions, and keeps them when it is moved."""
    modes, make = [], os.mkdir
    monkeypatch.setattr(os, "mkdir", lambda path, mode=0o777: (modes.append(mode), make(path, mode)))
    write_folder(tmp_path / "report", {"page": b""}, last="page")
    assert set(modes) == {0o777}


def test_a_report_has_names_that_every_system_allows_and_assumes_no_encoding(tmp_path):
    truth = write_classes(tmp_path / "정답 é.json", ["NUL", "nul.", 'a:b*c?"<>|\\', "유리"])
    report, saved, comment = tmp_path / "보고서", tmp_path / "결과.detecteval", tmp_path / "comment.md"
    strict = ("-X", "warn_default_encoding", "-W", "error:'encoding' argument:EncodingWarning")
    outputs = ("--report", report, "--figures", "none", "--save", saved, "--markdown", comment)
    run = command("evaluate", truth, FOUND, *outputs, python_flags=strict)
    assert run.returncode == 0, run.stderr

    names = [path.name.lower() for path in report.rglob("*")]
    assert len(set(names)) == len(names)
    assert [name for name in names if set(name) & set(':*?"<>|\\') or name.partition(".")[0] == "nul"] == []
    assert b"\\" not in (report / ".detecteval-files").read_bytes()
    assert "유리".encode() in comment.read_bytes()
    assert b"\r" not in comment.read_bytes()
    assert "유리" in detecteval.load(saved).per_class.index


def test_json_survives_a_pipe_in_a_legacy_code_page(tmp_path):
    names = ["café", "유리", "metal", "paper"]
    run = command(
        "evaluate", write_classes(tmp_path / "truth.json", names), FOUND, "--json", "-", PYTHONIOENCODING="cp1252"
    )
    assert list(json.loads(run.stdout.decode("ascii"))["classes"]) == names


def test_the_null_device_takes_an_output(cli):
    assert cli("evaluate", TRUTH, FOUND, "--json", os.devnull).status == 0
    assert list(Path().iterdir()) == []


def test_workers_need_no_fork():
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert detecteval.evaluate(TRUTH, [FOUND], executor=pool).summary == detecteval.evaluate(TRUTH, FOUND).summary
