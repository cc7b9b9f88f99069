"""Each way to get from a DuckDB table to finished itemsets.

A contender returns a function that turns its result into (items, count) rows. That is not timed.
"""

from collections.abc import Callable
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection as Connection
from workloads import Workload

AsRows = Callable[[], pa.Table]
_has_macros: list[Connection] = []


def ours(connection: Connection, workload: Workload, method: str) -> AsRows:
    search = {"min_count": workload.min_count, "threads": workload.threads}
    found = _baskets(connection, workload).itemsets(algorithm=method, **search)
    table = found.to_arrow()
    return lambda: table


def script(connection: Connection, workload: Workload, method: str) -> AsRows:
    sql = _baskets(connection, workload).sql(min_count=workload.min_count, algorithm=method)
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

    baskets = _lists(connection, workload)
    # PyFIM leaves out an itemset that is in every basket, so it gets one empty basket more.
    found = getattr(fim, method)([*baskets, []], target="s", supp=-workload.min_count, report="a")
    return lambda: pa.table({"items": [row[0] for row in found], "count": [r[1] for r in found]})


def rusket(connection: Connection, workload: Workload, method: str) -> AsRows:
    import rusket

    lines = connection.table(workload.table).df()
    matrix = rusket.from_transactions(lines, "basket", "item", min_item_count=workload.min_count)
    found = rusket.mine(
        matrix, min_support=_support(workload.min_count, len(matrix)), method=method
    )
    return lambda: _from_supports(found, len(matrix))


def mlxtend(connection: Connection, workload: Workload, method: str) -> AsRows:
    return by_mlxtend(_lists(connection, workload), workload.min_count)


def by_mlxtend(baskets: list[Any], min_count: int) -> AsRows:
    import pandas as pd
    from mlxtend.frequent_patterns import fpgrowth
    from mlxtend.preprocessing import TransactionEncoder

    encoder = TransactionEncoder()
    matrix = pd.DataFrame(encoder.fit(baskets).transform(baskets), columns=encoder.columns_)
    found = fpgrowth(matrix, min_support=_support(min_count, len(matrix)), use_colnames=True)
    return lambda: _from_supports(found, len(matrix))


CONTENDERS = {run.__name__: run for run in (ours, script, macro, pyfim, rusket, mlxtend)}


def _baskets(connection: Connection, workload: Workload) -> Any:
    import fpm_sql

    return fpm_sql.Baskets(connection, table=workload.table, basket="basket", item="item")


def _lists(connection: Connection, workload: Workload) -> list[list[Any]]:
    rows = connection.table(workload.table).aggregate("list(item)", "basket").fetchall()
    return [row[0] for row in rows]


def _support(min_count: int, baskets: int) -> float:
    """Half a basket under the count, so that rounding costs a peer no itemsets."""
    return (min_count - 0.5) / baskets


def _from_supports(found: Any, baskets: int) -> pa.Table:
    counts = (found["support"].to_numpy(float) * baskets).round().astype(int)
    itemsets = found["itemsets"]
    items = [list(items) for items in itemsets] if itemsets.dtype == object else pa.array(itemsets)
    return pa.table({"items": items, "count": counts})
