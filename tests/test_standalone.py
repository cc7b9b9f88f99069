"""The script, the single query and the macros, on DuckDB alone."""

import json
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import duckdb
import oracle
import pytest
from ways import COLUMNS, counts, load, mine, spelled

import fpm_sql
from fpm_sql import Baskets, InputError
from fpm_sql.tools.script import DEFAULT_LEVELS

BEFORE, AFTER = spelled("abc*3 ab d"), spelled("bcde*9 ae*5 ab x*7")


def shell(database, script):
    program = shutil.which("duckdb", path=Path(sys.executable).parent) or "duckdb"
    command = [program, "-readonly", "-json", database]
    return subprocess.run(command, input=script, capture_output=True, text=True)


@pytest.fixture
def database(tmp_path):
    old_format = {"storage_compatibility_version": "v1.2.0"}
    load(BEFORE, duckdb.connect(tmp_path / "data.duckdb", config=old_format)).close()
    return tmp_path / "data.duckdb"


@pytest.mark.parametrize("algorithm", ["apriori", "fpma-ss"])
@pytest.mark.parametrize("single_query", [False, True])
def test_sql_holds_nothing_of_the_data(algorithm, single_query):
    options = {"min_support": 0.2, "algorithm": algorithm, "single_query": single_query}
    connection = load(BEFORE)
    sql = Baskets(connection, **COLUMNS).sql(**options)
    for baskets in (BEFORE, AFTER):
        load(baskets, connection)
        assert counts(connection.sql(sql).to_arrow_table()) == oracle.itemsets(baskets, 0.2)
        assert Baskets(connection, **COLUMNS).sql(**options) == sql


def test_the_script_runs_twice_in_the_shell_on_a_renamed_read_only_file(database):
    script = Baskets(database, **COLUMNS).sql(min_count=2, rules=True, sort="count", limit=4)
    done = shell(database.rename(database.with_name("renamed.duckdb")), script * 2)
    first, second = done.stdout[: len(done.stdout) // 2], done.stdout[len(done.stdout) // 2 :]
    assert (done.stderr, first) == ("", second)
    assert [row["count"] for row in json.loads(first)] == [4, 4, 3, 3]


def test_after_any_error_the_script_gives_no_result():
    connection = load(spelled("abcde*2"))
    script = Baskets(connection, **COLUMNS).sql(min_count=2, rules=True, max_length=5)
    *setup, last = [statement.query for statement in duckdb.extract_statements(script)]
    creations = [at for at, sql in enumerate(setup) if "CREATE TEMP" in sql]
    assert len(creations) > 10
    for failed in creations:
        assert len(connection.sql(script).fetchall()) == 180
        for sql in setup[:failed] + setup[failed + 1 :]:
            with suppress(duckdb.Error):
                connection.execute(sql)
        with pytest.raises(duckdb.CatalogException):
            connection.execute(last)


@pytest.mark.parametrize("options", [{}, {"min_length": DEFAULT_LEVELS + 1}, {"limit": 1}])
def test_the_last_select_raises_if_the_levels_are_too_few(options):
    connection = load([list(range(DEFAULT_LEVELS + 1))])
    script = Baskets(connection, **COLUMNS).sql(min_count=1, **options)
    *setup, last = duckdb.extract_statements(script)
    for statement in setup:
        connection.execute(statement)
    with pytest.raises(duckdb.InvalidInputException, match="--max-length"):
        connection.execute(last).fetchall()


def test_the_script_reaches_its_last_level_and_a_longer_max_length():
    for size, options in ((DEFAULT_LEVELS, {}), (DEFAULT_LEVELS + 1, {"max_length": 1000})):
        found = mine("script apriori", load([list(range(size))]), min_count=1, **options)
        assert len(found) == 2**size - 1


def test_a_single_query_makes_a_view():
    connection = load(BEFORE)
    query = Baskets(connection, **COLUMNS).sql(min_count=3, rules=True, single_query=True)
    connection.execute(f"CREATE VIEW rules AS ({query})")
    load(AFTER, connection)
    found = counts(connection.table("rules").to_arrow_table())
    assert found.keys() == oracle.rules(AFTER, min_count=3).keys()


@pytest.mark.parametrize(
    ("options", "message"), [({"algorithm": "fp-growth"}, "no SQL"), ({"min_lift": 2}, "--rules")]
)
def test_what_has_no_script(options, message):
    with pytest.raises(InputError, match=message):
        Baskets(load(BEFORE), **COLUMNS).sql(min_count=1, **options)


def test_installed_macros_work_in_the_shell(cli, database):
    cli("install", database)
    cli("install", database)
    done = shell(database, "FROM fpm_rules('main.lines', 'basket', 'item', min_count := 3);")
    assert len(json.loads(done.stdout)) == len(oracle.rules(BEFORE, min_count=3))
    assert done.stderr == ""


def test_printed_macros_work_on_a_read_only_file(cli, database):
    call = "FROM fpm_itemsets('lines', 'basket', 'item', min_support := 0.5);"
    done = shell(database, cli("install").stdout * 2 + call)
    assert len(json.loads(done.stdout)) == len(oracle.itemsets(BEFORE, 0.5))


def macros(connection):
    ours = "SELECT function_name, comment FROM duckdb_functions() WHERE NOT internal"
    return dict(connection.sql(ours).fetchall())


@pytest.mark.parametrize("body", ["TABLE SELECT 42", "42"])
def test_a_users_macro_is_never_touched(connection, body):
    connection.execute(f"CREATE MACRO FPM_rules() AS {body}")
    with pytest.raises(InputError, match="never overwritten"):
        fpm_sql.install(connection)
    assert fpm_sql.uninstall(connection) == []
    assert macros(connection) == {"FPM_rules": None}


def test_uninstall_removes_only_ours(connection):
    connection.execute("CREATE TABLE fpm_rules AS SELECT 42")
    fpm_sql.install(connection)
    assert set(macros(connection).values()) == {"fpm-sql macro, format 1"}
    connection.execute("CREATE OR REPLACE MACRO fpm_itemsets() AS TABLE SELECT 42")
    assert fpm_sql.uninstall(connection) == ["fpm_recommend", "fpm_rules"]
    assert macros(connection) == {"fpm_itemsets": None}
    assert connection.table("fpm_rules").fetchall() == [(42,)]


@pytest.mark.parametrize("baskets", [BEFORE, []])
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("'lines', 'basket', 'item'", "Give a threshold"),
        ("'lines', 'basket', 'item', min_support := 0", "min_support is a share"),
        ("'lines', 'basket', 'item', min_support := 10", "use min_count"),
        ("'lines', 'basket', 'item', min_support := 'x'", "min_support is a share"),
        ("'lines', 'basket', 'item', min_count := 0.5", "min_count must"),
        ("'lines', 'basket', 'item', min_count := 1, max_length := 0", "max_length must"),
        ("'lines', 'basket', 'item', min_count := 1, max_results := NULL", "max_results must"),
        ("'lines', 'basket', 'item', min_count := 1, min_confidence := 60", "min_confidence must"),
        ("'line', 'basket', 'item', min_count := 1", "line does not exist"),
        ("'lines', 'order', 'item', min_count := 1", 'Column "order"'),
        ("'lines', 'basket', '.*', min_count := 1", r'Column "\.\*"'),
    ],
)
def test_a_wrong_macro_argument_is_named(baskets, arguments, message):
    connection = load(baskets)
    connection.execute(fpm_sql.install())
    with pytest.raises(duckdb.Error, match=message):
        connection.sql(f"FROM fpm_rules({arguments})").fetchall()


@pytest.mark.parametrize("basket", [["basket", "nope"], None, "item"])
def test_a_macro_refuses_a_key_that_cannot_be_meant(basket):
    with pytest.raises(duckdb.Error, match=r"basket_column|nope"):
        mine("macro", load(BEFORE), source=COLUMNS | {"basket": basket}, min_count=1)
