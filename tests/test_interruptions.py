"""Whatever stops a run, the user's data is as it was and nothing of ours stays."""

import os
import random
import resource
import signal
import subprocess
import sys
import time
from itertools import count

import duckdb
import pytest
import shops
from ways import ALGORITHMS, COLUMNS, load, objects, spelled

from fpm_sql import Baskets, EngineError, FpmError
from fpm_sql.executor import Executor

EVERYTHING = {
    "by": "store",
    "value": "value",
    "consequent": "c",
    "lookup": "lookup",
    "label": "aisle",
}
JOBS = {
    **{name: lambda b, name=name: b.rules(min_count=30, algorithm=name) for name in ALGORITHMS},
    "everything": lambda baskets: baskets.rules(max_length=2, algorithm="fp-growth", **EVERYTHING),
    "recount": lambda baskets: baskets.recount(stored="rules", by="month"),
    "recommend": lambda baskets: baskets.recommend(stored="rules"),
}


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize("engine", ["duckdb", pytest.param("postgres", marks=pytest.mark.postgres)])
def test_failing_each_statement_in_turn(monkeypatch, request, engine, job):
    source = shops.load(*shops.shop(random.Random(5)))
    tables, select = (lambda: objects(source)), (lambda sql: source.execute(sql).fetchall())
    if engine == "postgres":
        server = request.getfixturevalue("postgres").copy(source, "lines").copy(source, "lookup")
        source, tables = server.source, server.objects
    baskets = Baskets(source, **COLUMNS)
    baskets.rules(min_count=20, max_length=2).to_table("rules")
    source.execute("CREATE TABLE found AS SELECT 42")
    before, announce = tables(), Executor.announce
    for doomed in count():
        statements = count()

        def fail_in_turn(executor, *stage, doomed=doomed, statements=statements):
            announce(executor, *stage)
            if next(statements) == doomed:
                executor.engine.rows("SELECT CAST(concat('injected') AS INT)")

        monkeypatch.setattr(Executor, "announce", fail_in_turn)
        try:
            JOBS[job](baskets).to_table("found", replace=True)
            break
        except FpmError as error:
            assert "injected" in str(error)
            assert (tables(), select("SELECT * FROM found")) == (before, [(42,)])
    assert (doomed > 3, tables()) == (True, before)


def command(*arguments):
    return [sys.executable, "-m", "fpm_sql", *map(str, arguments)]


@pytest.fixture
def long_basket(tmp_path):
    """Its million itemsets take a while to write."""
    with duckdb.connect(tmp_path / "data.duckdb") as connection:
        load([range(20)], connection).execute("CREATE TABLE found AS SELECT 42")
    return command("itemsets", "data.duckdb", "--table", "lines", "--min-count", 1, "--replace")


def old_output(output, tmp_path):
    """Make it, and give a function that says whether it is still whole."""
    if output[0] == "--into":
        return lambda: duckdb.connect(tmp_path / "data.duckdb").table("found").fetchall() == [(42,)]
    (tmp_path / output[1]).write_text("old")
    return lambda: (tmp_path / output[1]).read_text() == "old"


OUTPUTS = pytest.mark.parametrize(
    "output", [("--output", "found.csv"), ("--output", "found.parquet"), ("--into", "found")]
)
# Ends the process once the rows are written, and before they take the place of the old ones.
KILLED = """
import os, signal
from fpm_sql import cli
from fpm_sql.executor import Executor

write = Executor.write
Executor.write = lambda *a, **k: (write(*a, **k), os.kill(os.getpid(), signal.SIGKILL))
cli.main()
"""


@OUTPUTS
def test_a_process_that_is_killed_as_it_writes(tmp_path, long_basket, output):
    is_whole = old_output(output, tmp_path)
    done = subprocess.run([sys.executable, "-c", KILLED, *long_basket[3:], *output])
    assert (done.returncode, is_whole()) == (-signal.SIGKILL, True)


@OUTPUTS
def test_a_disk_that_fills(tmp_path, long_basket, output):
    def little_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    is_whole, before = old_output(output, tmp_path), set(tmp_path.iterdir())
    arguments = [*long_basket, "--algorithm", "apriori", "--max-length", 8, *output]
    done = subprocess.run(
        map(str, arguments), preexec_fn=little_room, capture_output=True, text=True
    )
    assert (done.returncode, "File too large" in done.stderr, "Traceback" in done.stderr) == (
        1,
        True,
        False,
    )
    assert (is_whole(), set(tmp_path.iterdir())) == (True, before)


def test_two_jobs_on_one_file_and_one_cold_cache(tmp_path, long_basket):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cold")}
    arguments = [*long_basket, "--algorithm", "fp-growth", "--max-length", "2", "--format", "csv"]
    jobs = [subprocess.Popen(arguments, env=environment, stdout=subprocess.PIPE) for _ in range(2)]
    outputs = [job.communicate()[0] for job in jobs]
    outputs.append(subprocess.check_output(arguments, env=environment))
    assert [output.count(b"\n") for output in outputs] == [211] * 3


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
    arguments = command("itemsets", database, "--basket", "basket", "--item", "item")
    arguments += ["--min-count", "300", "--output", tmp_path / "found.csv"]
    arguments += ENDLESS.get(stage, ENDLESS["fp-growth"])
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True, env=environment) as run:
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
