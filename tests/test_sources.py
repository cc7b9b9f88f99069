import json
import threading

import duckdb
import oracle
import pytest
from ways import ALGORITHMS, COLUMNS, WAYS, counts, load, mine, objects, spelled

import fpm_sql
from fpm_sql import Baskets, InputError

AB = {("a",): 2, ("b",): 1, ("a", "b"): 1}
# For each type, a lower and a higher value.
TYPED = {
    "BOOLEAN": ("false", "true"),
    "TINYINT": ("-3", "0"),
    "UBIGINT": ("9", "18446744073709551615"),
    "HUGEINT": ("9", "170141183460469231731687303715884105727"),
    "UHUGEINT": ("9", "340282366920938463463374607431768211455"),
    "DOUBLE": ("-inf", "nan"),
    "FLOAT": ("0.1", "inf"),
    "DECIMAL(30, 10)": ("0.5", "12345678901234567890.0123456789"),
    "DATE": ("1999-12-31", "2026-01-01"),
    "TIME": ("09:00:00", "10:00:00.5"),
    "TIMETZ": ("09:00:00+02", "10:00:00+02"),
    "TIMESTAMP": ("2026-01-01 09:00:00", "2026-01-01 09:00:00.000001"),
    "TIMESTAMPTZ": ("2026-01-01 09:00:00+00", "2026-01-01 10:00:00+00"),
    "INTERVAL": ("1 day", "2 months"),
    "UUID": ("00000000-0000-0000-0000-000000000001", "ffffffff-0000-0000-0000-000000000000"),
    "BLOB": (r"\x00", r"\xFF"),
    "BIT": ("01", "10"),
    "ENUM('z', 'it''s')": ("z", "it's"),
    "VARCHAR": ("Z", "a"),
}


@pytest.mark.parametrize("item_type", TYPED)
def test_items_keep_their_type(connection, item_type, tmp_path):
    connection.execute(f"CREATE TABLE lines (basket INT, item {item_type})")
    connection.execute("INSERT INTO lines VALUES (1, $2), (1, $1), (2, $1)", TYPED[item_type])
    expected = "SELECT list(item ORDER BY item) FROM lines WHERE basket = 1"
    for algorithm in ALGORITHMS:
        found = Baskets(connection, **COLUMNS).itemsets(min_count=1, algorithm=algorithm)
        found.to_table("found", replace=True)
        check = f"SELECT typeof(items) = typeof(({expected})), count FROM found"
        assert connection.sql(f"{check} WHERE items = ({expected})").fetchall() == [(True, 1)]
        assert len(found.to_arrow()) == 3
    found.to_file(tmp_path / "found.json")
    rows = json.loads((tmp_path / "found.json").read_text(), parse_constant=pytest.fail)
    assert sorted(len(row["items"]) for row in rows) == [1, 1, 2]
    assert len(mine("macro", connection, min_count=1)) == 3


@pytest.mark.parametrize("way", WAYS)
def test_collations_are_ignored(connection, way):
    connection.execute("CREATE TABLE lines (basket TEXT COLLATE NOCASE, item TEXT COLLATE NOCASE)")
    connection.execute("INSERT INTO lines VALUES ('k', 'a'), ('k', 'B'), ('k', 'A'), ('K', 'a')")
    assert counts(mine(way, connection, min_count=1)) == oracle.itemsets(["aBA", "a"])


@pytest.mark.parametrize("way", WAYS)
def test_a_connections_settings_change_no_result(way):
    baskets = spelled("abC*3 aC*2 Ab c")
    connection = load(baskets)
    connection.execute("SET integer_division = true; SET default_order = 'DESC'")
    connection.execute("SET default_collation = 'nocase'; SET preserve_insertion_order = false")
    found = mine(way, connection, "rules", min_support=0.25, min_confidence=0.6)
    expected = oracle.rules(baskets, 0.6, min_support=0.25)
    assert counts(found) == {rule: k for rule, (*_, k) in expected.items()} != {}


@pytest.mark.parametrize("way", WAYS)
def test_composite_keys_and_nulls(connection, way):
    connection.execute(
        "CREATE TABLE lines AS FROM (VALUES ('x', 1, 'a'), ('x', 1, 'b'), ('y', 1, 'a'), "
        "('y', 2, NULL), (NULL, 1, 'b'), ('x', NULL, 'b')) v(store, receipt, item)"
    )
    found = mine(way, connection, source=COLUMNS | {"basket": ["store", "receipt"]}, min_count=1)
    assert counts(found) == AB
    assert sorted(found["support"].to_pylist()) == [1 / 3, 1 / 3, 2 / 3]


def test_the_summary_counts_lines_without_a_key(connection):
    connection.execute("CREATE TABLE t AS FROM (VALUES (1, 'a'), (NULL, 'a'), (NULL, 'b')) v(k, i)")
    found = Baskets(connection, basket="k", item="i").itemsets(min_count=1)
    assert "Left out 2 lines with no basket key" in found.summary


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(("basket", "baskets"), [(None, 5), ("key", 4)])
def test_list_columns(connection, way, basket, baskets):
    connection.execute(
        "CREATE TABLE lines AS FROM (VALUES "
        "(1, ['b', 'a', 'a']), (2, ['a', NULL]), (2, []), (3, []), (4, NULL)) v(key, item)"
    )
    found = mine(way, connection, source=COLUMNS | {"basket": basket}, min_count=1)
    assert counts(found) == AB
    assert max(found["support"].to_pylist()) == 2 / baskets


def test_array_columns(connection):
    connection.execute("CREATE TABLE t AS FROM (VALUES (['a', 'b']::TEXT[2]), (['a', 'a'])) v(i)")
    assert counts(Baskets(connection, item="i").itemsets(min_count=1).to_arrow()) == AB


@pytest.mark.parametrize("keys", [(-(2**63), 2**63 - 1), (2**62, 2**62 + 1), (-5, -4)])
def test_extreme_integer_keys(connection, keys):
    connection.execute("CREATE TABLE lines (basket BIGINT, item TEXT)")
    connection.execute("INSERT INTO lines VALUES ($1, 'a'), ($1, 'b'), ($2, 'a')", keys)
    assert counts(mine("fp-growth", connection, min_count=1)) == AB


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", ["order", "a b", 'it\'s "x"', "a.b", "注文", "$x;--\n/*", "{0}.*"])
def test_names_stay_names(connection, way, name):
    if way == "macro" and '"' in name and duckdb.__version__.startswith("1."):
        pytest.xfail("query_table in DuckDB 1.5 misreads a doubled quote")

    def quoted(text):
        return '"' + text.replace('"', '""') + '"'

    columns = f"{quoted(name)}, {quoted(name + '2')}"
    connection.execute(f"CREATE SCHEMA {quoted(name)}")
    table = f"{quoted(name)}.{quoted(name)}"
    connection.execute(
        f"CREATE VIEW {table} AS FROM (VALUES (1, 'a'), (1, 'b'), (2, 'a')) v({columns})"
    )
    source = {"table": table, "basket": name, "item": name + "2"}
    assert counts(mine(way, connection, source=source, min_count=1)) == AB


@pytest.mark.parametrize("way", WAYS)
def test_columns_named_like_ours(connection, way):
    connection.execute(
        "CREATE TABLE items AS FROM (VALUES (1, 'a', 0, 0), (1, 'b', 0, 0), (2, 'a', 0, 0)) "
        "v(item, basket, min_count, item_column)"
    )
    source = {"table": "items", "basket": "item", "item": "basket"}
    assert counts(mine(way, connection, source=source, min_count=1)) == AB


@pytest.mark.parametrize("table", ["s.t", "memory.s.t", '"s"."t"', "S.T", "t", "dotted.name"])
def test_finding_a_table(connection, table):
    connection.execute("CREATE SCHEMA s; CREATE TABLE s.t AS SELECT 1 AS k, 'a' AS i")
    connection.execute('CREATE VIEW "dotted.name" AS FROM s.t')
    assert len(Baskets(connection, table=table, basket="K", item="i").itemsets(min_count=1)) == 1


@pytest.mark.parametrize("way", WAYS[:-1])
def test_query_and_where(way):
    source = {
        "query": "-- é\nSELECT *, 'x\n  y' AS note FROM lines; -- done",
        "where": "item <> 'c' AND note = 'x\n  y' OR FALSE -- why",
        "basket": "basket",
        "item": "item",
    }
    found = mine(way, load(spelled("abc a c")), source=source, min_support=0.5)
    assert counts(found) == AB


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_source_that_changes_is_read_once(connection, algorithm):
    connection.execute("CREATE VIEW v AS SELECT (random() * 1e6)::INT k, 1 i FROM range(2000)")
    found = Baskets(connection, basket="k", item="i").itemsets(min_count=1, algorithm=algorithm)
    assert found.to_arrow()["support"].to_pylist() == [1.0]


def test_a_run_sees_one_snapshot_while_another_connection_writes():
    connection, stop = load(spelled("ab*500")), threading.Event()

    def write():
        with connection.cursor() as writer:
            while not stop.is_set():
                writer.execute(
                    "INSERT INTO lines SELECT max(basket) + 1, unnest(['a', 'b']) FROM lines"
                )

    thread = threading.Thread(target=write)
    thread.start()
    try:
        supports = [mine(a, connection, min_count=1)["support"].to_pylist() for a in ALGORITHMS]
    finally:
        stop.set()
        thread.join()
    assert supports == [[1.0] * 3] * 3


def test_a_lent_connection_is_left_as_it_was():
    connection = load(spelled("abc*3"))
    settings = "SELECT name, value FROM duckdb_settings() ORDER BY name"
    before = objects(connection), connection.sql(settings).fetchall()
    for algorithm in ALGORITHMS:
        mine(algorithm, connection, "rules", min_count=1, threads=1, memory_limit="1GB")
    assert (objects(connection), connection.sql(settings).fetchall()) == before


def test_an_open_transaction_is_refused_and_kept():
    connection = load(spelled("ab"))
    connection.execute("BEGIN; INSERT INTO lines VALUES (9, 'z')")
    with pytest.raises(InputError, match="open transaction"):
        mine("auto", connection, min_count=1)
    connection.execute("COMMIT")
    assert connection.sql("SELECT count(*) FROM lines").fetchall() == [(3,)]


@pytest.mark.parametrize("read_only", [False, True])
def test_a_file_that_this_process_has_open(shop, read_only):
    with duckdb.connect(shop, read_only=read_only):
        assert len(Baskets(shop, basket="order_id", item="product").itemsets(min_count=1000)) == 3


@pytest.mark.parametrize("name", ["main.duckdb", "memory.db", "it's [a].b.duckdb", "no_ending"])
def test_any_file_name(tmp_path, name):
    path = fpm_sql.demo(tmp_path / name)
    before = path.read_bytes()
    assert len(Baskets(path, basket="order_id", item="product").itemsets(min_count=1000)) == 3
    assert path.read_bytes() == before
    assert [file.name for file in tmp_path.iterdir()] == [name]
