"""Follows docs/python.md: runs its Python blocks in turn, and compares what each prints with the text block below it."""

import re
from pathlib import Path

import pytest


def test_the_manual(capsys, monkeypatch, tmp_path):
    pytest.importorskip("graphistry")
    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    monkeypatch.chdir(tmp_path)
    blocks, names = re.findall(r"```python\n(.*?)```\n(?:```text\n(.*?)```)?", page, re.S), {}
    assert blocks
    for code, output in blocks:
        exec(code, names)
        assert capsys.readouterr().out == output
