"""The examples in the README, the docs and examples/ run."""

import re
from pathlib import Path

import pytest

from support import run_python

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))],
    ids=lambda page: page.name,
)
def test_a_pages_python_runs_from_top_to_bottom(page, tmp_path, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    if "import onnxruntime" in page.read_text("utf-8"):
        pytest.importorskip("onnxruntime")
    script = tmp_path / "page.py"
    script.write_text("\n".join(BLOCK.findall(page.read_text("utf-8"))), "utf-8")
    # Through -c, so that processes which an example starts do not run it again.
    run_python("-c", f"exec(open({str(script)!r}, 'rb').read())", cwd=tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_quickstart_scores_the_same_after_reloading():
    printed = run_python(ROOT / "examples" / "quickstart.py")
    before, after = re.findall(r": (\d\.\d+)$", printed, re.MULTILINE)
    assert before == after
    assert float(before) > 0.9
