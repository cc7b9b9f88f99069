"""Each way to get from a DuckDB table to finished itemsets or rules.

A contender returns a function that turns its result into rows like ours. That is not timed.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection as Connection
from workloads import Workload

AsRows = Callable[[], pa.Table]
_has_macros: list[Connection] = []
_TARGETS = {"all": "s", "closed": "c", "maximal": "m"}
# So that rounding costs a peer no rule.
_SLACK = 1e-9


def ours(connection: Connection, workload: Workload, method: str) -> AsRows:
    search = {"min_count": workload.min_count, "threads": workload.threads, "algorithm": method}
    data, task = baskets(connection, workload), workload.task
    if "rules" in task:
        most = 1 if task == "single rules" else None
        found = data.rules(min_confidence=workload.confidence, max_consequent=most, **search)
    elif task == "pairs":
        found = data.itemsets(min_length=2, max_length=2, **search)
    else:
        found = data.itemsets(kind=task, **search)
    table = found.to_arrow()
    return lambda: table


def script(connection: Connection, workload: Workload, method: str) -> AsRows:
    sql = baskets(connection, workload).sql(min_count=workload.min_count, algorithm=method)
    table = connection.sql(sql).to_arrow_table()
    return lambda: table


def macro(connection: Connection, workload: Workload, method: str) -> AsRows:
    import fpm_sql

    if not _has_macros:
        _has_macros.append(connection.execute(fpm_sql.install()))
    call = "FROM fpm_itemsets(?, 'basket', 'item', min_count := ?)"
    table = connection.sql(call, params=[workload.table, workload.min_count]).to_arrow_table()
    return lambda: table


def pyfim(connection: Connection, workload: Workload, method: str) -> AsRows:
    import fim

    # PyFIM leaves out an itemset that is in every basket, so it gets one empty basket more.
    given = [*lists(connection.table(workload.table)), []]
    search = {"supp": -workload.min_count, "report": "a"}
    if workload.task == "single rules":
        percent = 100 * (workload.confidence - _SLACK)
        rules = getattr(fim, method)(given, target="r", conf=percent, zmin=2, mode="o", **search)
        return lambda: _table(
            ("consequent", "antecedent", "count"), [([y], x, k) for y, x, k in rules]
        )
    found = getattr(fim, method)(given, target=_TARGETS[workload.task], **search)
    return lambda: _table(("items", "count"), found)


def rusket(connection: Connection, workload: Workload, method: str) -> AsRows:
    import rusket

    lines = connection.table(workload.table).df()
    matrix = rusket.from_transactions(lines, "basket", "item", min_item_count=workload.min_count)
    size = len(matrix)
    found = rusket.mine(matrix, min_support=_support(workload.min_count, size), method=method)
    if workload.task == "rules":
        found = rusket.association_rules(found, size, min_threshold=workload.confidence - _SLACK)
    return lambda: _from_supports(found, size)


def rusket_expert(connection: Connection, workload: Workload, method: str) -> AsRows:
    """Rare items are dropped, and the others and the baskets are numbered, in SQL."""
    import rusket
    from scipy import sparse

    table = workload.table
    connection.execute(
        "CREATE OR REPLACE TEMP TABLE items AS SELECT item, (row_number() OVER () - 1)::INT AS j "
        f"FROM {table} GROUP BY item HAVING count(*) >= {workload.min_count}"
    )
    query = f"SELECT list(j) AS js FROM {table} JOIN items USING (item) GROUP BY basket"
    rows = connection.sql(query).to_arrow_table()["js"].combine_chunks()
    names = (
        connection.sql("SELECT item FROM items ORDER BY j")
        .to_arrow_table()["item"]
        .combine_chunks()
    )
    cells = (
        np.ones(len(rows.values), bool),
        rows.values.to_numpy().copy(),
        rows.offsets.to_numpy().copy(),
    )
    matrix = sparse.csr_matrix(cells, shape=(len(rows), len(names)))
    matrix.sum_duplicates()
    support = _support(workload.min_count, len(rows))
    found = rusket.mine(matrix, min_support=support, method=method, use_colnames=False)

    def as_rows() -> pa.Table:
        own = _from_supports(found, len(rows))
        places = own["items"].combine_chunks()
        items = type(places).from_arrays(places.offsets, names.take(places.values.cast(pa.int32())))
        return own.set_column(0, "items", items)

    return as_rows


def mlxtend(connection: Connection, workload: Workload, method: str) -> AsRows:
    confidence = workload.confidence if workload.task == "rules" else None
    return by_mlxtend(lists(connection.table(workload.table)), workload.min_count, confidence)


def by_mlxtend(given: list[Any], min_count: int, confidence: float | None = None) -> AsRows:
    import pandas as pd
    from mlxtend.frequent_patterns import association_rules, fpgrowth
    from mlxtend.preprocessing import TransactionEncoder

    encoder = TransactionEncoder()
    matrix = pd.DataFrame(encoder.fit(given).transform(given), columns=encoder.columns_)
    found = fpgrowth(matrix, min_support=_support(min_count, len(matrix)), use_colnames=True)
    if confidence is not None:
        found = association_rules(found, len(matrix), min_threshold=confidence - _SLACK)
    return lambda: _from_supports(found, len(matrix))


def fastapriori(connection: Connection, workload: Workload, method: str) -> AsRows:
    from fastapriori import find_associations

    lines = connection.table(workload.table).df()
    (size,) = connection.table(workload.table).aggregate("count(DISTINCT basket)").fetchall()[0]
    support = _support(workload.min_count, size)
    found = find_associations(
        lines, "basket", "item", min_support=support, algo=method, sorted_by=None
    )

    def as_rows() -> pa.Table:
        once = found[found["item_A"] < found["item_B"]]
        pairs = list(zip(once["item_A"].tolist(), once["item_B"].tolist(), strict=True))
        return pa.table({"items": pairs, "count": once["instances"]})

    return as_rows


def self_join(connection: Connection, workload: Workload, method: str) -> AsRows:
    table = connection.sql(
        f"WITH held AS (SELECT DISTINCT basket, item FROM {workload.table}) "
        "SELECT [a.item, b.item] AS items, count(*) AS count "
        "FROM held AS a JOIN held AS b ON a.basket = b.basket AND a.item < b.item "
        f"GROUP BY a.item, b.item HAVING count(*) >= {workload.min_count}"
    ).to_arrow_table()
    return lambda: table


def baskets(connection: Connection, workload: Workload) -> Any:
    import fpm_sql

    return fpm_sql.Baskets(connection, table=workload.table, basket="basket", item="item")


def lists(lines: Any) -> list[list[Any]]:
    return [row[0] for row in lines.aggregate("list(item)", "basket").fetchall()]


def _table(names: tuple[str, ...], rows: list[Any]) -> pa.Table:
    return pa.table({name: [row[at] for row in rows] for at, name in enumerate(names)})


def _support(min_count: int, size: int) -> float:
    """Half a basket under the count, so that rounding costs a peer no itemsets."""
    return (min_count - 0.5) / size


def _from_supports(found: Any, size: int) -> pa.Table:
    names = {"itemsets": "items", "antecedents": "antecedent", "consequents": "consequent"}
    columns = {
        own: list(map(list, found[name])) if found[name].dtype == object else pa.array(found[name])
        for name, own in names.items()
        if name in found
    }
    counts = (found["support"].to_numpy(float) * size).round().astype(int)
    return pa.table({**columns, "count": counts})
