"""An unsupported system or Python gets a sentence. Each is pretended, as only one is at hand."""

import platform
import runpy
import sys

import pytest
from forked import snakemake

from grammetry.cli.main import main
from studies import ROOT


def check_as(monkeypatch, system, machine, version, macos="", glibc=""):
    with monkeypatch.context() as pretend:
        pretend.setattr(platform, "system", lambda: system)
        pretend.setattr(platform, "machine", lambda: machine)
        pretend.setattr(platform, "mac_ver", lambda: (macos, ("", "", ""), machine))
        pretend.setattr(platform, "libc_ver", lambda: ("glibc" if glibc else "", glibc))
        pretend.setattr(sys, "version_info", version)
        runpy.run_path(ROOT / "envs/check_python.py")


@pytest.mark.parametrize(
    ("system", "version", "message"),
    [
        ("Linux", (3, 10, 9), "3.11 to 3.14"),
        ("Linux", (3, 15, 0), "3.11 to 3.14"),
        ("Windows", (3, 12, 0), "WSL"),
        ("Darwin", (3, 12, 0), "Apple silicon"),
    ],
)
def test_make_stops_before_it_installs(system, version, message, monkeypatch):
    check_as(monkeypatch, "Linux", "x86_64", (3, 11, 0))
    check_as(monkeypatch, "Darwin", "arm64", (3, 14, 2))
    with pytest.raises(SystemExit, match=message):
        check_as(monkeypatch, system, "x86_64", version)


def test_make_names_a_system_that_is_too_old_for_torch(monkeypatch):
    for macos in ("14.0", "26.1", "10.16"):
        check_as(monkeypatch, "Darwin", "arm64", (3, 12, 0), macos=macos)
    with pytest.raises(SystemExit, match=r"macOS 14 or later.*this is macOS 13\.6\.1"):
        check_as(monkeypatch, "Darwin", "arm64", (3, 12, 0), macos="13.6.1")
    check_as(monkeypatch, "Linux", "x86_64", (3, 12, 0), glibc="2.28")
    with pytest.raises(SystemExit, match=r"glibc 2\.28 or later.*has 2\.17"):
        check_as(monkeypatch, "Linux", "x86_64", (3, 12, 0), glibc="2.17")


def test_the_command_refuses_windows(monkeypatch, capsys):
    monkeypatch.setattr(platform, "system", lambda: "Windows")
    assert main(["measure", "texts", "--model", "any"]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert "inside WSL" in line


def test_the_workflow_refuses_windows(tmp_path):
    (tmp_path / "Snakefile").write_text(
        f"import platform; platform.system = lambda: 'Windows'\ninclude: '{ROOT}/Snakefile'\n"
    )
    output = snakemake(["--dry-run"], tmp_path, fails=True)
    assert "inside WSL" in output and "Traceback" not in output
