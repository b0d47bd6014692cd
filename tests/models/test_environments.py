"""What the source imports, what pyproject.toml declares and what envs/ pins all agree."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PINS = (ROOT / "envs/requirements.txt").read_text().splitlines()


def by_name(lines):
    requirements = (Requirement(line) for line in lines if line and not line.startswith("#"))
    return {canonicalize_name(each.name): each for each in requirements}


def imported():
    """The top-level name of everything that the source imports, even inside a function."""
    for path in (ROOT / "src").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def test_everything_that_the_source_imports_is_declared():
    # Python 3.14 has `compression`, and earlier ones get it from backports.zstd.
    providers = packages_distributions() | {"backports": ["backports.zstd"]}
    foreign = set(imported()) - {*sys.stdlib_module_names, "compression", "grammetry"}
    declared = set(by_name(PROJECT["dependencies"]))
    assert "torch" in foreign
    assert not {
        name for name in foreign if declared.isdisjoint(map(canonicalize_name, providers[name]))
    }


def test_every_declared_package_is_pinned_within_its_bounds():
    pins = by_name(PINS)
    wanted = by_name(PROJECT["dependencies"] + PROJECT["optional-dependencies"]["dev"])
    del wanted["pip"]  # it comes with the environment
    assert not set(wanted) - set(pins)
    for name, requirement in wanted.items():
        [pin] = pins[name].specifier
        assert pin.operator == "==" and pin.version in requirement.specifier, name


def test_the_conda_environment_has_the_same_pin_for_every_declared_package():
    """Snakemake copies and hashes the YAML file alone, so it cannot refer to requirements.txt."""
    conda = yaml.safe_load((ROOT / "envs/grammetry.yaml").read_text())["dependencies"][-1]["pip"]
    declared = by_name(PROJECT["dependencies"])
    assert by_name(conda) == {name: pin for name, pin in by_name(PINS).items() if name in declared}


def test_the_next_major_version_of_snakemake_is_kept_out():
    assert "10.0" not in by_name(PROJECT["dependencies"])["snakemake"].specifier
