import tomllib
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).resolve().parents[2]


def by_name(lines):
    return {requirement.name.lower(): requirement for requirement in map(Requirement, lines)}


def test_every_dependency_is_pinned_within_its_range():
    ranges = by_name(tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    pins = by_name(line for line in lines if line and not line.startswith("#"))

    assert pins.keys() == ranges.keys()
    for name, pin in pins.items():
        [specifier] = pin.specifier
        assert specifier.operator == "==" and specifier.version in ranges[name].specifier, name
        assert (pin.extras, pin.marker) == (ranges[name].extras, ranges[name].marker), name
