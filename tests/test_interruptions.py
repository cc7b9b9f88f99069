"""Whatever stops a run, the user's data is as it was and nothing of ours stays."""

import os
import signal
import subprocess
import sys
import time
from itertools import count

import duckdb
import pytest
from ways import ALGORITHMS, COLUMNS, load, objects, spelled

from fpm_sql import Baskets, EngineError, FpmError
from fpm_sql.executor import Executor


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_failing_each_statement_in_turn(monkeypatch, algorithm):
    connection = load(spelled("abcd*2 ab"))
    connection.execute("CREATE TABLE found AS SELECT 42")
    announce = Executor.announce
    for doomed in count():
        statements = count()

        def fail_in_turn(executor, *stage, doomed=doomed, statements=statements):
            announce(executor, *stage)
            if next(statements) == doomed:
                executor.engine.rows("SELECT error('injected')")

        monkeypatch.setattr(Executor, "announce", fail_in_turn)
        try:
            found = Baskets(connection, **COLUMNS).rules(min_count=2, algorithm=algorithm)
            found.to_table("found", replace=True)
            break
        except FpmError as error:
            assert "injected" in str(error)
            assert objects(connection) == [("found",), ("lines",)]
            assert connection.table("found").fetchall() == [(42,)]
    assert doomed > 8


def test_a_failed_write_leaves_the_old_file(monkeypatch, tmp_path):
    path, write = tmp_path / "found.csv", Executor.write
    path.write_text("old")

    def write_then_fail(*arguments, **values):
        write(*arguments, **values)
        raise duckdb.IOException("No space left on device")

    monkeypatch.setattr(Executor, "write", write_then_fail)
    with pytest.raises(EngineError, match="No space"):
        Baskets(load(spelled("ab")), **COLUMNS).itemsets(min_count=1).to_file(path, replace=True)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("found.csv", "old")]


ENDLESS = {
    "reading": ("--query", "SELECT min(hash(i)) basket, 1 item FROM range(1000000000000) r(i)"),
    "apriori": ("--table", "lines", "--algorithm", "apriori"),
    "fp-growth": ("--table", "lines", "--algorithm", "fp-growth", "--max-results", "2000000000"),
}


@pytest.mark.parametrize("stage", [*ENDLESS, "compiling"])
def test_ctrl_c(tmp_path, stage):
    database, scratch = tmp_path / "data.duckdb", tmp_path / "scratch"
    scratch.mkdir()
    with duckdb.connect(database) as connection:
        connection.execute(
            "CREATE TABLE lines AS FROM range(20000) b(basket), range(120) i(item) "
            "WHERE hash(basket * 120 + item) % 2 = 0"
        )
    environment = os.environ | {"TMPDIR": str(scratch)}
    if stage == "compiling":
        environment["NUMBA_CACHE_DIR"] = str(tmp_path / "cold")
    before = database.read_bytes()
    command = [sys.executable, "-m", "fpm_sql", "itemsets", database, "--basket", "basket"]
    command += ["--item", "item", "--min-count", "300", "--output", tmp_path / "found.csv"]
    command += ENDLESS.get(stage, ENDLESS["fp-growth"])
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as run:
        try:
            while run.poll() is None and not any(scratch.iterdir()):
                time.sleep(0.05)
            time.sleep(2)
            run.send_signal(signal.SIGINT)
            assert run.communicate(timeout=30)[1].strip() == "Interrupted."
        finally:
            run.kill()
    assert run.returncode == 130
    assert database.read_bytes() == before
    assert {path.name for path in tmp_path.iterdir()} <= {"data.duckdb", "scratch", "cold"}
    assert list(scratch.iterdir()) == []
