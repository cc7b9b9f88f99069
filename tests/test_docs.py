"""The manual's examples run, its links hold, and its generated pages are current."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
from conftest import ROOT

import fpm_sql

GENERATED = runpy.run_path(str(ROOT / "docs/generate.py"))["PAGES"]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(r"^```(sh|python|sql)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("name", GENERATED)
def test_a_generated_page_is_current(name):
    assert (ROOT / "docs" / name).read_text(encoding="utf-8") == GENERATED[name]()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize(
    "page",
    [p for p in PAGES if p.name not in GENERATED and EXAMPLE.search(p.read_text(encoding="utf-8"))],
    ids=lambda page: page.name,
)
def test_examples(page):
    shop = fpm_sql.demo()
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for language, code in EXAMPLE.findall(page.read_text(encoding="utf-8")):
        if language == "sql":
            with duckdb.connect(shop, read_only=True) as connection:
                connection.execute(fpm_sql.install())
                for statement in duckdb.extract_statements(code):
                    assert connection.execute(statement).fetchall()
        else:
            code = re.sub(r"^(pip|pytest) .*\n", "", code, flags=re.MULTILINE)
            command = ["bash", "-ec"] if language == "sh" else [sys.executable, "-c"]
            done = subprocess.run(
                [*command, code], env=os.environ | {"PATH": path}, capture_output=True, text=True
            )
            assert done.returncode == 0, done.stderr
