"""Bring rows from a server into the local DuckDB, with their items in the nearest type."""

from dataclasses import replace

import pyarrow as pa

from fpm_sql.engines.base import Column
from fpm_sql.executor import Executor
from fpm_sql.sources.layouts import INTEGER_KINDS
from fpm_sql.sources.lines import Lines
from fpm_sql.steps import Name, Snippet, Step, Value, Verbatim, given, step


def copied_lines(executor: Executor, lines: Lines) -> Lines:
    """Stream the baskets in one statement, which needs no scratch table and no snapshot."""
    local, copy = executor.local, given("copied_baskets")
    name, batch_name = local.scratch_name(copy), local.scratch_name(given("batch"))
    key = "BIGINT" if lines.has_integer_key else "TEXT"
    local.engine.rows(f"CREATE TEMP TABLE {name} (basket {key}, items TEXT)")

    def append(batch: pa.RecordBatch) -> None:
        local.engine.register(batch_name, pa.Table.from_batches([batch]))
        local.engine.rows(f"INSERT INTO {name} FROM {batch_name}")

    is_integer = lines.item.kind in INTEGER_KINDS
    values = {
        "basket": Snippet("basket" if lines.has_integer_key else "CAST(basket AS TEXT)"),
        "item": Snippet("item" if is_integer else "CAST(item AS TEXT)"),
    }
    source = replace(lines.step, is_stored=False)
    executor.stream(step("sources/copied", values, lines=source), append)
    types = {"types": '["BIGINT"]' if is_integer else '["TEXT"]'}
    unpacked = step("sources/unpacked", types, baskets=copy)
    restored_lines, item = restored(local, unpacked, lines.item, ("basket",))
    return replace(lines, step=restored_lines.named("lines").stored(), item=item)


def restored(
    local: Executor, copy: Step, item: Column, columns: tuple[str, ...]
) -> tuple[Step, Column]:
    """Rows that have their item as `text`, with the item typed again."""
    if item.type == "DECIMAL":
        # A numeric may have no declared scale, so the data has to tell.
        scale = local.fetch_row(step("sources/scale", copied=copy))["scale"]
        item = item._replace(type=f"DECIMAL(38, {scale})")
    typed = Snippet("cast_to_type(text, $like)", like=Verbatim(f"NULL::{item.type}"))
    values: dict[str, Value] = {
        "columns": tuple(map(Name, columns)),
        "item": Snippet("unhex(text[3:])") if item.kind == "blob" else typed,
    }
    return step("sources/restored", values, copied=copy), item
