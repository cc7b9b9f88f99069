"""Every layout and kind of file gives the baskets that it stands for."""

import gzip
import io
import json
import sqlite3
import subprocess
import sys
from collections import Counter

import duckdb
import numpy as np
import openpyxl
import oracle
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from ways import ALGORITHMS, counts, load, spelled

from fpm_sql import Baskets, InputError

BASKETS = [["a", "b"], ["a"], ["c"]]
LONG = {"order_id": [1, 1, 2, 3], "product": ["a", "b", "a", "c"]}
ONE_HOT = {"a": [True, True, False], "b": [True, False, False], "c": [False, False, True]}


def baskets_of(source, **options):
    """As a bag of sorted tuples, with an empty one for a basket that has no item."""
    held = {}
    for row in Baskets(source, **options).baskets().to_arrow().to_pylist():
        held.setdefault(str(row["basket"]), []).extend([row["item"]] * (row["item"] is not None))
    return bag(held.values())


def bag(baskets):
    return Counter(tuple(sorted(basket)) for basket in baskets)


def written(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return tmp_path / name


@pytest.mark.parametrize(
    "make",
    [
        lambda: BASKETS,
        lambda: (set(basket) for basket in BASKETS),
        lambda: [("a", "b", None), ["a", float("nan")], np.array(["c"])],
        lambda: dict(enumerate(BASKETS)),
        lambda: pd.Series(BASKETS),
        lambda: pl.Series(BASKETS),
        lambda: pa.array(BASKETS),
        lambda: pd.DataFrame(LONG),
        lambda: pd.DataFrame(LONG).astype("category"),
        lambda: pd.DataFrame(LONG).set_index("order_id"),
        lambda: pd.DataFrame({"day": [1, 1, 2], "bought": BASKETS}),
        lambda: pl.DataFrame(LONG),
        lambda: pl.LazyFrame(LONG),
        lambda: pa.table(LONG),
        lambda: pa.table(LONG).to_reader(),
        lambda: duckdb.connect().from_arrow(pa.table(LONG)),
        lambda: pd.DataFrame(ONE_HOT),
        lambda: pd.DataFrame(ONE_HOT).astype(int),
        lambda: pd.DataFrame(ONE_HOT).astype(pd.SparseDtype(bool, False)),
        lambda: pd.DataFrame(ONE_HOT).astype("boolean"),
        lambda: pl.DataFrame(ONE_HOT),
        lambda: pd.DataFrame(ONE_HOT).replace({True: 1, False: np.nan}).astype(float),
        lambda: pd.DataFrame({"items": list(map(frozenset, BASKETS))}),
        lambda: LONG,
        lambda: pa.table(LONG).to_pylist(),
    ],
)
def test_python_sources(make):
    baskets = Baskets(make())
    for algorithm in ("apriori", "fp-growth"):
        found = baskets.itemsets(min_count=1, algorithm=algorithm)
        assert (counts(found.to_arrow()), found.run.baskets) == (oracle.itemsets(BASKETS), 3)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_nan_is_no_product(frame):
    lines = frame({"basket": [1, 1, 2], "item": [1.0, float("nan"), float("nan")]})
    assert baskets_of(lines) == bag([[1.0], []])
    assert baskets_of(frame({"items": [[1.0, float("nan")]]})) == bag([[1.0]])


def test_items_keep_their_python_type():
    assert baskets_of([[2, 1], [], None]) == bag([[1, 2], [], []])
    assert baskets_of(np.array([[True, False], [True, True]])) == bag([[0], [0, 1]])
    assert baskets_of([]) == bag([])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (["milk", "bread"], "'milk' is not"),
        ([[1, "a"]], "one type"),
        (pd.DataFrame({"basket": [1, 2], "item": [1, "a"]}), "'item' must hold values of one type"),
        (42, "not a int"),
    ],
)
def test_bad_python_sources(source, message):
    with pytest.raises(InputError, match=message):
        Baskets(source).itemsets(min_count=1)


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("b.csv", "a,b\na\nc\n", {"layout": "lines"}),
        ("b.csv", '\ufeffa; "b" \r\n\r\n;\r\na;\r\nc;;\r\n', {"layout": "lines"}),
        ("b.csv", "n,1,2\n2,a,b\n1,a,\n1,c,\n", {"layout": "lines", "exclude_column": "N"}),
        ("b.txt", "a + b\na\nc\n", {"layout": "lines", "item_separator": "+"}),
        ("b.dat", "a b \na\t\n\nc \n", {}),
        ("b.dat.gz", gzip.compress(b"a b\na\nc", mtime=0), {}),
        (
            "b.csv",
            "id,a,b,c\n1,1,x,0\n2,TRUE,,no\n3,0,0,1.0\n",
            {"layout": "one-hot", "basket": "id"},
        ),
        (
            "b.csv",
            "id,a,b,c\n1,1,1,0\n,,,\n2,1,0,0\n3,0,0,1\n",
            {"layout": "one-hot", "exclude_column": "id"},
        ),
        ("b.csv", 'day,bought\n1,"a, b"\n1,a\n2,c\n', {"item": "bought", "item_separator": ","}),
        ("b.csv", "Order ID,Product Name,qty\n1,a,1\n1,b,1\n2,a,1\n3,c,1\n", {}),
        ("b.jsonl", '{"id": 1, "x": ["a", "b"]}\n{"x": ["a"]}\n\n{"x": ["c"]}\n', {}),
        ("b.jsonl.gz", gzip.compress(b'["a", "b"]\n["a"]\n["c"]\n', mtime=0), {}),
        ("b.json", json.dumps(pa.table(LONG).to_pylist()), {}),
        ("export", "order,item\n1,a\n1,b\n2,a\n3,c\n", {}),
    ],
    ids=lambda value: str(value)[:24],
)
def test_files(tmp_path, name, content, options):
    assert baskets_of(written(tmp_path, name, content), **options) == bag(BASKETS)


def test_quoted_cells_in_basket_lines(tmp_path):
    path = written(tmp_path, "b.csv", '"a,b",5" nail,"say ""hi"""\n,x\n')
    assert baskets_of(path, layout="lines") == bag([["a,b", '5" nail', 'say "hi"'], ["x"]])
    with pytest.raises(InputError, match="quote is not closed"):
        baskets_of(written(tmp_path, "c.csv", 'a,"b\nc",d\n'), layout="lines")


def test_what_is_assumed_is_said(tmp_path):
    ragged = written(tmp_path, "b.csv", "a\na,b\na,b,c\nd\na,b,c,d\n")
    assert "Assumed --layout lines" in Baskets(ragged).itemsets(min_count=1).summary
    summary = Baskets(pa.table(LONG)).itemsets(min_count=1).summary
    assert "Assumed --item product --basket order_id" in summary


def test_in_doubt_the_message_shows_the_columns_and_a_command(tmp_path):
    path = written(tmp_path, "b.csv", "order id,sku,product\n1,a,Apple\n")
    with pytest.raises(InputError, match=r"(?s)'sku', 'product'.*--basket 'order id' --item sku"):
        Baskets(path).itemsets(min_count=1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"layout": "one-hot"}, "The column (order_id|product) has"),
        ({"layout": "lines", "item": "product"}, "--item is not for --layout lines"),
        ({"bins": 2, "item": "product"}, "--bins is not for"),
        ({"layout": "wide", "exclude_column": "order"}, "no column 'order'"),
        ({"layout": "log"}, "for text files"),
        ({"visit_gap": 5}, "needs --time"),
    ],
)
def test_options_that_do_not_fit(options, message):
    with pytest.raises(InputError, match=message):
        Baskets(pa.table(LONG), **options).itemsets(min_count=1)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_wide_rows_keep_their_columns_apart(algorithm):
    rows = pa.table({"col1": ["x", "y"], "col2": ["y", "x"]})
    found = Baskets(rows, layout="wide").itemsets(min_count=1, max_length=1, algorithm=algorithm)
    supports = {row["items"][0]: row["support"] for row in found.to_arrow().to_pylist()}
    assert supports == dict.fromkeys(["col1=x", "col1=y", "col2=x", "col2=y"], 0.5)


def test_bins_have_equal_frequency(tmp_path):
    rows = [f"{age},{age % 2},0{age},{'old' if age == 5 else age}" for age in range(1, 13)]
    path = written(tmp_path, "people.csv", "\n".join(["age,odd,code,mixed", *rows, ",1,,"]))
    items = Counter(item for basket in baskets_of(path, bins=3).elements() for item in basket)
    assert {i: n for i, n in items.items() if n > 1} == {
        **dict.fromkeys(["age=[1, 4]", "age=[5, 8]", "age=[9, 12]"], 4),
        **{"odd=0": 6, "odd=1": 7},
    }
    typed = pa.table({"x": [1.5, 1.5, 1.5, 2.0, 3.0, 4.0]})
    assert baskets_of(typed, bins=2) == bag([["x=[1.5, 1.5]"]] * 3 + [["x=[2.0, 4.0]"]] * 3)


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "Notes"
    sheet = book.create_sheet("Order lines")
    for row in (["Sales"], [], ["Order", "Item"], [1, " a"], [1, 7], [], [2, "007"]):
        sheet.append(row)
    lines = book.create_sheet("Baskets")
    for row in (["a", "b"], ["a"], [], ["c"]):
        lines.append(row)
    book.save(tmp_path / "shop.xlsx")
    assert baskets_of("shop.xlsx", table="order lines") == bag([["a", "7"], ["007"]])
    assert baskets_of("shop.xlsx", table="Baskets", layout="lines") == bag(BASKETS)
    with pytest.raises(InputError, match="Choose a sheet with --table: 'Notes'"):
        baskets_of("shop.xlsx")


@pytest.mark.parametrize("name", ["shop.sqlite", "shop #1.db"])
def test_sqlite(tmp_path, name):
    rows = [(key, 7) for key in range(5000)] + [(0, "late text")]
    with sqlite3.connect(tmp_path / name) as database:
        database.execute('CREATE TABLE "order lines" (basket, item)')
        database.executemany('INSERT INTO "order lines" VALUES (?, ?)', rows)
    database.close()
    assert baskets_of(name) == bag([["7"]] * 4999 + [["7", "late text"]])
    assert baskets_of(name, query='SELECT * FROM "order lines" LIMIT 1;') == bag([[7]])
    with pytest.raises(InputError, match="Did you mean 'order lines'"):
        baskets_of(name, table="order line")


def test_a_glob(tmp_path):
    written(tmp_path, "1.csv", "order,item\n1,a\n1,b\n")
    written(tmp_path, "2.csv", "Title\nItem;Order\na;2\n")
    written(tmp_path, "3.csv.gz", gzip.compress(b"order,item\n3,c\n"))
    assert baskets_of("*.csv*", basket="order", item="item") == bag(BASKETS)
    written(tmp_path, "4.csv", "order,item\n4,a\n4,b,c\n")
    with pytest.raises(InputError, match=r"(?s)Line: 3.*4\.csv"):
        baskets_of("*.csv")
    written(tmp_path, "5.csv", "order,sku\n")
    with pytest.raises(InputError, match=r"5\.csv does not have the columns"):
        baskets_of("*.csv")
    with pytest.raises(InputError, match="No file matches"):
        baskets_of("*.tsv")


def test_an_encoding(tmp_path):
    path = written(tmp_path, "b.csv", "order,item\n1,café €\n".encode("cp1252"))
    assert baskets_of(path, encoding="cp1252") == bag([["café €"]])
    with pytest.raises(InputError, match="no encoding 'klingon'"):
        baskets_of(path, encoding="klingon")


@pytest.mark.parametrize("form", ["csv", "gzip", "parquet"])
def test_standard_input(form):
    parquet, text = io.BytesIO(), pl.DataFrame(LONG).write_csv().encode()
    pl.DataFrame(LONG).write_parquet(parquet)
    content = {"csv": text, "gzip": gzip.compress(text), "parquet": parquet.getvalue()}[form]
    command = [
        sys.executable,
        "-m",
        "fpm_sql",
        "itemsets",
        "-",
        "--min-count",
        "2",
        "--format",
        "json",
    ]
    (row,) = json.loads(subprocess.check_output(command, input=content))
    assert (row["items"], row["support"]) == (["a"], 2 / 3)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_basket_sizes_leave_baskets_out_of_n(algorithm):
    connection = load([*spelled("aa ab*2 abc abcd"), []])
    baskets = Baskets(connection, min_basket_size=2, max_basket_size=3)
    found = baskets.itemsets(min_support=1, algorithm=algorithm)
    assert counts(found.to_arrow()) == {("a",): 3, ("b",): 3, ("a", "b"): 3}
    assert "Left out 3 baskets for their size" in found.summary


def test_loading_a_file_keeps_its_result(cli, tmp_path):
    written(tmp_path, "lines.csv", "order,item\n=1,a\n=1,a\n=1,b\n2,\n,c\n")
    cli("baskets", "lines.csv", "--output", "shop.duckdb", "--into", "lines")
    flags = ("--min-count", "1", "--format", "csv")
    assert (
        cli("itemsets", "shop.duckdb", *flags).stdout == cli("itemsets", "lines.csv", *flags).stdout
    )
    shown = cli("baskets", "lines.csv", "--format", "csv")
    assert shown.stdout == "basket,item\n2,\n'=1,a\n'=1,b\n"
    assert "apostrophe" in shown.stderr


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("b.dat", "a b\na\nc\n", {"max_basket_size": 5}),
        ("b.csv", "a,b,c\n1,1,0\n1,0,0\n0,0,1\n", {"layout": "one-hot"}),
    ],
)
def test_a_script_reads_the_file_itself(tmp_path, name, content, options):
    script = Baskets(written(tmp_path, name, content), **options).sql(min_count=1)
    assert counts(duckdb.connect().sql(script).to_arrow_table()) == oracle.itemsets(BASKETS)


def test_one_hot_counts_and_keys(tmp_path):
    counted = pd.crosstab(pd.Series([1, 1, 1, 2, 3], name="order"), pd.Series(list("aabac")))
    assert baskets_of(counted, layout="one-hot") == bag(BASKETS)
    assert baskets_of(np.array([[1, 0], [1, 1]]), layout="one-hot") == bag([[0], [0, 1]])
    pd.DataFrame(ONE_HOT).to_csv(tmp_path / "indexed.csv")
    with pytest.raises(InputError, match="column #1 has 2"):
        baskets_of("indexed.csv", layout="one-hot")


def test_pairs_and_padded_numbers():
    assert baskets_of(zip(*LONG.values(), strict=True), layout="long") == bag(BASKETS)
    assert baskets_of(pd.DataFrame([[1, 2], [2, None]]), layout="lines") == bag([[1, 2], [2]])


def test_json_strings_stay_text(tmp_path):
    path = written(tmp_path, "b.jsonl", '{"items": ["10:30", "10:30:00"]}\n')
    assert baskets_of(path) == bag([["10:30", "10:30:00"]])


def test_many_files_of_baskets(tmp_path):
    for number in range(100):
        written(tmp_path, f"{number}.txt", "1 2\n3\n")
    assert baskets_of("*.txt") == bag([["1", "2"], ["3"]] * 100)


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("b.csv", "product,quantity\na,1\n", {}, "not clear which columns"),
        ("b.csv", "order,item,x,y\n1,a\n1,b,c\n2,a,b,c\n", {}, "Line: 2"),
        ("b.csv", "milk;bread, white\n", {"layout": "lines"}, "--item-separator"),
        ("b.txt", "whole milk\n", {"layout": "lines"}, "--item-separator"),
    ],
)
def test_doubt_is_never_a_guess(tmp_path, name, content, options, message):
    with pytest.raises(InputError, match=message):
        baskets_of(written(tmp_path, name, content), **options)
