import re
from pathlib import Path

import pytest

from modeling.formats import read_documents, read_kb

MANUAL = (Path(__file__).parents[2] / "docs" / "formats.md").read_text(encoding="utf-8")
EXAMPLES = [
    (language, example)
    for language, example in re.findall(r"```(\w+)\n(.*?)```", MANUAL, re.DOTALL)
    if not example.startswith('"prediction"')
]


@pytest.mark.parametrize(("language", "example"), EXAMPLES, ids=[language for language, _ in EXAMPLES])
def test_each_example_in_the_manual_can_be_read(saved, language, example):
    path = saved("7.ann" if language == "ann" else "example", example)
    if re.search("Lutetia|market town", example):
        assert read_kb(path)[0].aliases
        return
    saved("7.txt", "See Paris.")
    assert read_documents(path)[0].surfaces[0] == "Paris"
