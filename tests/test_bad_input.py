import sys

import duckdb
import pytest
from ways import COLUMNS, WAYS, load, mine, objects, spelled

from fpm_sql import Baskets, InputError, TooManyResults

REFUSED = (TooManyResults, duckdb.InvalidInputException)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_support": 0}, "above 0"),
        ({"min_support": -1}, "above 0"),
        ({"min_support": float("nan")}, "above 0"),
        ({"min_support": 10}, "use --min-count"),
        ({"min_support": "0.1"}, "takes a number"),
        ({"min_count": 0}, "at least 1"),
        ({"min_count": 0.5}, "use --min-support"),
        ({"min_count": True}, "whole number"),
        ({"min_count": 1, "min_confidence": 50}, "at most 1"),
        ({"min_count": 1, "algorithm": "fpgrowth"}, "Did you mean 'fp-growth'"),
        ({"min_count": 1, "measures": "jacard"}, "Did you mean 'jaccard'"),
        ({"min_count": 1, "sort": "lfit"}, "Did you mean 'lift'"),
        ({"min_count": 1, "sort": "lift:up"}, "COLUMN:asc"),
        ({"min_count": 1, "limit": 1, "varied": 1}, "not both"),
        ({"min_count": 1, "min_length": 3, "max_length": 2}, "nothing can match"),
        ({"min_suport": 0.1}, "Did you mean 'min_support'"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        Baskets(load(spelled("ab")), **COLUMNS).rules(**options)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"table": "line"}, "Did you mean 'lines'"),
        ({"table": None}, "Choose a table with --table: 'lines', 'nested'"),
        ({"item": "itm"}, "Did you mean 'item'"),
        ({"where": "item = '\udcff'"}, "not UTF-8"),
        ({"basket": "item"}, "both name"),
        ({"table": "nested"}, "scalars or lists of scalars"),
        ({"query": "FROM lines"}, "not both"),
        ({"where": "price > 1"}, "price"),
        ({"where": "item::INT > 1"}, "source cannot be read"),
        ({"where": "TRUE); DROP TABLE lines; SELECT (1"}, "one SQL expression"),
        ({"where": "TRUE) UNION SELECT 1, ('x'"}, "one SQL expression"),
        ({"table": None, "query": "DELETE FROM lines RETURNING *"}, "one SELECT"),
        ({"table": None, "query": "FROM lines; DROP TABLE lines"}, "one SELECT"),
        ({"table": None, "query": "FROM nowhere"}, "nowhere"),
    ],
)
def test_bad_sources(source, message):
    connection = load(spelled("ab"))
    connection.execute("CREATE TABLE nested AS SELECT 1 AS basket, {'a': 1} AS item")
    with pytest.raises(InputError, match=message):
        Baskets(connection, **(COLUMNS | source)).itemsets(min_count=1)
    assert objects(connection) == [("lines",), ("nested",)]
    assert len(connection.table("lines").fetchall()) == 2


def test_a_list_of_strings_is_no_source():
    with pytest.raises(InputError):
        Baskets(["milk", "bread"])


@pytest.mark.parametrize("way", [*WAYS, "auto"])
@pytest.mark.parametrize("search", [{}, {"max_length": 12}])
def test_a_long_basket_is_refused_and_named(way, search):
    connection = load([[0, 1], [1, 2], list(range(40)), [2]])
    if way in ("fp-growth", "auto") and search:
        search = search | {"max_results": 10**6}
    with pytest.raises(REFUSED, match=r"basket, \(?2,?\)?, has 40 items.*max.results"):
        mine(way, connection, min_count=1, **search)


@pytest.mark.parametrize("way", WAYS)
def test_a_long_itemset_in_unequal_baskets_is_refused(way):
    baskets = [[*range(40), 100 + key] for key in range(3)] + [[100, 101, 102]] * 3
    with pytest.raises(REFUSED, match="Too many results"):
        mine(way, load(baskets), min_count=3)


@pytest.mark.parametrize("way", WAYS)
def test_a_huge_basket_is_refused_before_its_pairs_are_joined(way):
    baskets = [list(range(40_000)), list(range(0, 40_000, 2)), list(range(1, 40_000, 2)), [0, 1]]
    with pytest.raises(REFUSED, match="Too many results"):
        mine(way, load(baskets), min_count=2)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("what", "options", "rows"),
    [("itemsets", {}, 29), ("rules", {"min_confidence": 0.5}, 74)],
)
def test_one_row_too_many_is_refused(way, what, options, rows):
    connection = load(spelled("abcd*2 efg*2 hij*2"))
    assert len(mine(way, connection, what, min_count=2, max_results=rows, **options)) == rows
    with pytest.raises(REFUSED, match=f"more than {rows - 1} {what}"):
        mine(way, connection, what, min_count=2, max_results=rows - 1, **options)


def test_rules_that_the_itemsets_prove_too_many_are_refused():
    with pytest.raises(TooManyResults, match="--min-confidence"):
        mine("fp-growth", load([list(range(18))]), "rules", min_count=1)


@pytest.mark.parametrize(
    ("address", "driver", "extra"),
    [("postgresql://", "psycopg", "postgres"), ("local[2]", "pyspark", "spark")],
)
def test_a_missing_extra_gives_the_install_command(monkeypatch, address, driver, extra):
    monkeypatch.setitem(sys.modules, driver, None)
    with pytest.raises(InputError, match=rf"pip install .*\[{extra}\]"):
        Baskets(address, **COLUMNS).itemsets(min_count=1)


def test_rules_from_two_rare_items_prove_too_many_before_any_is_made(capsys):
    baskets = [list(range(12))] + [[item] for item in range(12)] * 20
    with pytest.raises(TooManyResults):
        mine("apriori", load(baskets), "rules", min_count=1, max_results=10**5, show_sql=True)
    assert "-- links" not in capsys.readouterr().err
