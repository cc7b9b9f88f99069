"""The data that the benchmarks mine, as (basket, item) tables in one DuckDB file."""

import re
from dataclasses import dataclass
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa


@dataclass(frozen=True)
class Workload:
    table: str
    min_count: int
    known_itemsets: int | None = None
    threads: int | None = None
    # Itemsets of the kind `all`, `closed` or `maximal`; `pairs`; `rules` or `single rules`.
    task: str = "all"
    confidence: float = 0.5

    def __str__(self) -> str:
        task = "" if self.task == "all" else f", {self.task}"
        task += f" at {self.confidence}" if "rules" in self.task else ""
        threads = f", {self.threads} thread" if self.threads else ""
        return f"{self.table}, {self.min_count}{task}{threads}"


# Other forms of a generated table.
_FORMS = {
    "text_keys": "SELECT 'INV-' || (7919 * basket::BIGINT) AS basket, "
    "'Product ' || item AS item FROM t",
    "shuffled": "SELECT 1000003 * basket::BIGINT AS basket, item "
    "FROM t ORDER BY hash(basket, item)",
    "repeated": "SELECT basket, item FROM t, range(3) ORDER BY basket",
    "stores": "SELECT (hash(basket) % 1000)::INT AS store, basket, item FROM t",
    "priced": "SELECT *, (1 + hash(basket, item) % 2000) / 100 AS price, "
    "(hash(basket) % 20000)::INT AS customer FROM t",
}
# Items drawn on their own: baskets, their mean size, items, and the exponent of Zipf's law.
_DRAWN = {
    "long_baskets": (20_000, 150, 20_000, 0.55),
    "million_items": (1_000_000, 6, 1_000_000, 0.9),
    "heavy_skew": (400_000, 12, 50_000, 1.3),
}


def build(database: Path, data: Path, tables: set[str]) -> None:
    with duckdb.connect(database) as connection:
        for table in sorted(tables - {row[0] for row in connection.sql("SHOW TABLES").fetchall()}):
            _lines(connection, data, table).to_table(table)


def _lines(
    connection: duckdb.DuckDBPyConnection, data: Path, table: str
) -> duckdb.DuckDBPyRelation:
    if table in _DRAWN:
        return connection.from_arrow(_drawn(*_DRAWN[table]))
    if form := re.fullmatch(rf"({'|'.join(_FORMS)})_(.+)", table):
        return _lines(connection, data, form[2]).query("t", _FORMS[form[1]])
    if size := re.fullmatch(r"generated_(\d+)M_(\d+)", table):
        return connection.from_arrow(_generated(100_000 * int(size[1]), int(size[2])))
    if table == "online_retail":
        lines = connection.read_csv(str(data / "shops/online_retail.csv.gz"), all_varchar=True)
        return lines.select("InvoiceNo AS basket, StockCode AS item")
    rows = connection.read_csv(
        str(data / f"fimi/{table}.dat.gz"), header=False, columns={"line": "TEXT"}
    )
    return rows.select(
        "(row_number() OVER ())::INT AS basket, unnest(split(trim(line), ' '))::INT AS item"
    )


def _generated(baskets: int, items: int) -> pa.Table:
    """About ten lines for each basket, in the manner of IBM's Quest generator.

    A basket is a few patterns, drawn by popularity, each with some of its items missing.
    """
    random, patterns = np.random.default_rng(1), 2 * items
    sizes = 1 + random.poisson(3, patterns)
    starts = np.cumsum(sizes) - sizes
    members = random.choice(items, sizes.sum(), p=_shares(random.exponential(size=items)))
    survival = random.uniform(0.4, 0.9, patterns)

    buyer = np.repeat(np.arange(baskets), 1 + random.poisson(2.9, baskets))
    pattern = random.choice(patterns, len(buyer), p=_shares(random.exponential(size=patterns)))
    length = sizes[pattern]
    place = np.arange(length.sum()) - np.repeat(np.cumsum(length) - length, length)
    pattern = np.repeat(pattern, length)
    kept = random.random(len(pattern)) < survival[pattern]
    cells = np.sort((np.repeat(buyer, length) * items + members[starts[pattern] + place])[kept])
    cells = cells[np.diff(cells, prepend=-1) > 0]
    return pa.table(
        {"basket": (cells // items).astype(np.int32), "item": (cells % items).astype(np.int32)}
    )


def _drawn(baskets: int, size: int, items: int, exponent: float) -> pa.Table:
    random = np.random.default_rng(2)
    keys = np.repeat(np.arange(baskets, dtype=np.int32), 1 + random.poisson(size - 1, baskets))
    places = random.choice(items, len(keys), p=_shares(np.arange(1, items + 1) ** -exponent))
    return pa.table({"basket": keys, "item": random.permutation(items).astype(np.int32)[places]})


def _shares(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum()
