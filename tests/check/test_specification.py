"""The specification names every key that the checker reads, and every kind of evidence."""

import dataclasses
import re
from pathlib import Path

import pytest

import prsolve
from prsolve.core.data import Reading

CHECK = Path(prsolve.__file__).parent / "check"
DOCS = Path(__file__).parents[2] / "docs"
READ = re.compile(
    r"""(?:\.(?:text|parts?|fraction|ratio|integers|indices|floats|content\.get)\(|whole\(\w+, )"([\w-]+)\""""
    r"""|(?:_numbers?|_in|_point|positions)\(\w+, "(\w+)\""""
    r"""|"([\w-]+)" (?:not )?in (?:proof|evidence|node|leaf|tree|witness|certificate|claims)\b"""
)


def unnamed(keys, *pages):
    text = "".join(page.read_text() for page in (DOCS / "certificates.md", *pages))
    return set(keys) - set(re.findall(r"[\w-]+", " ".join(re.findall(r"`([^`\n]+)`", text))))


def keys_in(files):
    return {max(groups) for file in files for groups in READ.findall(file.read_text())}


def test_the_common_keys():
    keys = keys_in([*CHECK.glob("*.py"), *CHECK.glob("rules/*.py")])
    assert "sha256" in keys and not unnamed(keys)


def test_the_reading_options():
    assert not unnamed(field.name for field in dataclasses.fields(Reading))


@pytest.mark.parametrize("family", sorted(path.parent.name for path in CHECK.glob("*/checker.py")))
def test_the_keys_of_a_family(family):
    keys = keys_in((CHECK / family).rglob("*.py"))
    kinds = {path.stem.replace("_", "-") for path in (CHECK / family).glob("rules/[a-z]*.py")}
    assert "solution" in keys and not unnamed(keys | kinds, DOCS / "certificates" / f"{family}.md")
