"""Follows pages of the manual: runs their Python blocks in turn, and compares what each prints with the text block below it."""

import re
from pathlib import Path

import pytest


@pytest.mark.parametrize("name, needs", [("python.md", "graphistry"), ("dask.md", "distributed")])
def test_the_manual(capsys, monkeypatch, tmp_path, name, needs):
    pytest.importorskip(needs)
    page = (Path(__file__).parents[2] / "docs" / name).read_text()
    monkeypatch.chdir(tmp_path)
    blocks, names = re.findall(r"```python\n(.*?)```\n(?:```text\n(.*?)```)?", page, re.S), {}
    assert blocks
    for code, output in blocks:
        exec(code, names)
        assert capsys.readouterr().out == output
