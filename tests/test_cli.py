import json
import os
import pty
import re
import shlex
import subprocess
import sys
from contextlib import suppress

import duckdb
import pytest

from fpm_sql import Baskets
from fpm_sql.cli.commands import commands

SHOP = ("shop.duckdb", "--table", "order_lines", "--basket", "order_id", "--item", "product")
RULES = ("rules", *SHOP, "--min-support", "0.01")


def test_results_go_to_stdout_and_the_summary_to_stderr(cli, shop):
    done = cli(*RULES, "--format", "json", "--measures", "zhang,p_value", "--sort", "zhang")
    baskets = Baskets(shop, basket="order_id", item="product")
    twin = baskets.rules(min_support=0.01, measures=["zhang", "p_value"], sort="zhang")
    expected = twin.to_arrow().drop_columns("conviction").to_pylist()
    assert [
        {name: row[name] for name in expected[0]} for row in json.loads(done.stdout)
    ] == expected
    assert re.search(r"Algorithm \S+, chosen by auto.*minimum confidence 0.1", done.stderr)
    assert cli(*RULES, "--quiet").stderr == ""


def test_the_demo_and_what_it_suggests(cli):
    done = cli("demo")
    suggestions = re.findall(r"^  fpm-sql (.*)$", done.stderr, re.MULTILINE)
    assert "tonic water" in done.stdout
    assert len(suggestions) == 7
    for suggestion in suggestions:
        cli(*shlex.split(suggestion))


def test_the_demo_keeps_off_other_files(cli, tmp_path):
    duckdb.connect(tmp_path / "demo_shop.duckdb").close()
    assert "not the sample shop" in cli("demo", status=2).stderr


@pytest.mark.parametrize("command", sorted(set(commands.commands) - {"compare"}))
def test_each_help_has_an_example_that_works(cli, shop, command):
    shop.rename(shop.with_name("demo_shop.duckdb"))
    examples = re.findall(r"^ +fpm-sql (.*)$", cli(command, "--help").stdout, re.MULTILINE)
    assert examples[-1].startswith(command)
    for example in examples:
        cli(*shlex.split(example))


def test_help_loads_nothing_heavy():
    script = "import sys, fpm_sql.cli.commands; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"duckdb", "numba", "sqlglot", "pyarrow", "rich"} & set(loaded)


def test_writing(cli, shop, tmp_path):
    assert "Wrote the table rules" in cli(*RULES, "--into", "rules").stderr
    assert "--replace" in cli(*RULES, "--into", "rules", status=2).stderr
    cli(*RULES, "--into", "rules", "--replace", "--limit", "3")
    assert cli(*RULES, "--output", "out.duckdb", "--into", "rules", "--limit", "4").stdout == ""
    for path, rows in ((shop, 3), (tmp_path / "out.duckdb", 4)):
        with duckdb.connect(path) as database:
            assert len(database.table("rules").fetchall()) == rows


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("rules", "shopp.duckdb", *RULES[2:]), "Did you mean 'shop.duckdb'"),
        (("rules", "notes.duckdb", *RULES[2:]), "not a DuckDB database"),
        ((*RULES, "--min-support", "10"), "--min-count"),
        ((*RULES, "--min-support", "x"), "--min-support"),
        ((*RULES, "--max-results", "100"), "Too many results"),
        ((*RULES, "--memory-limit", "lots"), "such as 2GB"),
        ((*RULES, "--output", "rules.xlsx"), "must end in"),
        ((*RULES, "--output", "nowhere/rules.csv"), "no folder"),
        ((*RULES, "--output", "out.duckdb"), "--into"),
        ((*RULES, "--output", "notes.duckdb", "--into", "t", "--replace"), "not a DuckDB"),
    ],
)
def test_mistakes_end_with_status_2(cli, shop, tmp_path, arguments, message):
    (tmp_path / "notes.duckdb").write_text("notes")
    done = cli(*arguments, status=2)
    assert message in done.stderr
    assert done.stdout == ""
    assert sorted(path.name for path in tmp_path.iterdir()) == ["notes.duckdb", "shop.duckdb"]


def test_a_file_locked_by_a_writer(cli, shop):
    with duckdb.connect(shop):
        assert "locked by another program" in cli(*RULES, status=2).stderr


def test_an_empty_result_is_a_success_with_a_hint(cli, shop):
    assert "Lower --min-support" in cli("rules", *SHOP, "--min-support", "0.9").stderr


def test_show_sql_and_explain(cli, shop):
    shown = cli(*RULES, "--algorithm", "apriori", "--show-sql").stderr
    assert re.search(r"-- frequent_1: 41 rows, [\d.]+ ms\nCREATE TEMP TABLE", shown)
    assert not re.search("(?i)hash.join", shown)
    assert re.search("(?i)hash.join", cli(*RULES, "--algorithm", "apriori", "--explain").stderr)


def test_a_closed_pipe_is_no_error(shop):
    command = [sys.executable, "-m", "fpm_sql", *RULES, "--format", "json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=shop.parent, **pipes) as run:
        run.stdout.close()
        assert run.stderr.read() == b""
    assert run.returncode == 0


def test_a_terminal_gets_a_progress_bar(shop):
    terminal, device = pty.openpty()
    slow = "SELECT min(hash(i)) AS k, 1 AS i FROM range(1000000000000) r(i)"
    command = [sys.executable, "-m", "fpm_sql", "itemsets", shop, "--query", slow]
    command += ["--basket", "k", "--item", "i", "--min-count", "1"]
    shown = b""
    with subprocess.Popen(command, stderr=device, env=os.environ | {"TERM": "xterm"}) as run:
        os.close(device)
        with suppress(OSError):
            while b"lines" not in shown:
                shown += os.read(terminal, 1024)
        run.terminate()
    assert b"lines" in shown
    assert "━".encode() in shown
