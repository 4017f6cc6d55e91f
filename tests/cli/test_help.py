"""`--help`, and what is said of a flag that does not exist."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from detecteval.cli.commands import COMMANDS
from detecteval.data.spelling import flag_of


@pytest.fixture
def help_of(cli, capsys):
    def printed(*arguments):
        with pytest.raises(SystemExit, match="0"):
            cli(*arguments)
        return capsys.readouterr().out

    return printed


@pytest.mark.parametrize("command", COMMANDS)
def test_the_first_screen_fits_a_small_terminal_and_leads_the_whole(help_of, command):
    first_screen = help_of(command, "-h").rpartition("\n\n")[0]
    whole = help_of(command, "--help")
    assert len(first_screen.splitlines()) <= 24
    assert whole.startswith(first_screen)
    assert "--help" in whole.split()
    assert max(map(len, whole.splitlines())) <= 80


@pytest.mark.parametrize("command", COMMANDS)
def test_every_flag_is_listed_once(help_of, command):
    listed = re.findall(r"(?m)^  (--[a-z-]+)", help_of(command, "--help"))
    assert sorted(listed) == sorted(flag_of(declared.name) for declared in COMMANDS[command].flags())


@pytest.mark.parametrize("command", COMMANDS)
def test_the_example_runs(help_of, cli, examples, command):
    shutil.copytree(examples, ".", dirs_exist_ok=True)
    (example,) = re.findall(r"(?m)^  detecteval (.*)", help_of(command, "-h"))
    assert cli(*shlex.split(example)).status == 0


def test_the_programs_help_lists_the_commands(help_of):
    assert re.findall(r"(?m)^  ([a-z]+) ", help_of("--help")) == list(COMMANDS)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--treshold 0.3", "evaluate has no flag --treshold. Did you mean --threshold?"),
        ("--conf=0.3", "no flag --conf. Did you mean --threshold?"),
        ("--max_dets 5", "Did you mean --max-dets?"),
        ("--fail-on-regression", "It is for compare."),
        ("--zzz", "See 'detecteval evaluate --help'."),
        ("--details more.json", "unrecognized arguments: more.json. Give the files together"),
    ],
)
def test_an_unknown_flag_leads_to_the_right_one(cli, waste, flags, words):
    run = cli("evaluate", *waste, *flags.split())
    assert (run.status, words in run.err) == (2, True), run.err


def test_a_run_with_a_report_ends_with_the_files_to_act_on(cli, waste):
    printed, _, places = cli("evaluate", *waste, "--report", "r", "--figures", "none").out.rpartition("\n\n")
    assert printed == cli("evaluate", *waste).out.rstrip()
    files = dict(line.split(": ") for line in places.splitlines())
    assert list(files) == ["Thresholds", "Labels to review", "Report"]
    assert all(Path(file).is_file() for file in files.values())
    assert "Where the mAP goes" in cli("evaluate", *waste, "--report", "r", "--figures", "none", "--errors").out


def test_a_flag_before_its_command_is_not_called_unknown(cli, waste):
    run = cli("--errors", "evaluate", *waste)
    assert run.status == 2
    assert "--errors stands before the command. Give it after 'evaluate'." in run.err
