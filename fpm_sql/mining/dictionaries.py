"""The dictionaries of a result: its items, their names, and the columns of its groups."""

import pyarrow as pa

from fpm_sql.coding import Coding
from fpm_sql.engines.base import TEXT, Column
from fpm_sql.executor import Executor
from fpm_sql.miners.coded import Coded
from fpm_sql.results.labels import Dictionary
from fpm_sql.results.shape import ITEMS, NAMES
from fpm_sql.sources import copying
from fpm_sql.sources.lines import Lines
from fpm_sql.steps import Name, Step, step


def fetch_dictionaries(
    executor: Executor, lines: Lines, coding: Coding, coded: Coded
) -> dict[str, Dictionary]:
    found = {ITEMS: _typed(executor, coded.items, lines.item)}
    for role, (entries, column) in further_dictionaries(lines, coding).items():
        found[role] = _typed(executor, executor.fetch(_with_text(entries)), column)
    return found


def further_dictionaries(lines: Lines, coding: Coding) -> dict[str, tuple[Step, Column]]:
    found = {}
    if "label" in lines.attributes:
        names = step("coding/attribute", items=coding.items, attributes=lines.attributes["label"])
        found[NAMES] = (names.named("names"), TEXT)
    for role, column in lines.group_columns.items():
        assert lines.groups is not None
        values = step("coding/group_values", {"column": Name(role)}, groups=lines.groups)
        found[role] = (values.named(role), column)
    return found


def _typed(executor: Executor, table: pa.Table, column: Column) -> Dictionary:
    """PostgreSQL sends most types as text."""
    table = table.select(["code", "item", "text"])
    is_untyped = pa.types.is_string(table["item"].type) and column.kind != "varchar"
    if executor.engine.renderer.dialect == "postgres" and is_untyped:
        local = executor.local
        texts = local.register("texts", table.drop_columns("text"))
        typed, columns = copying.restored(local, texts, {"item": column})
        table, column = local.fetch(_with_text(typed)), columns["item"]
    return Dictionary(table, column)


def _with_text(entries: Step) -> Step:
    return step("coding/dictionary", {"more": ()}, items=entries)
