"""Turn a source into order lines, whatever its layout."""

from dataclasses import dataclass, replace

from fpm_sql.engines.base import Column, Engine
from fpm_sql.errors import InputError
from fpm_sql.executor import Executor
from fpm_sql.options import LARGEST_COUNT, SourceOptions
from fpm_sql.rendering import with_numeric_comparisons
from fpm_sql.sources import columns, layouts, logs, visits
from fpm_sql.sources.columns import Choice
from fpm_sql.sources.opening import Source
from fpm_sql.sources.relation import Relation, Tally
from fpm_sql.steps import Name, Snippet, Step, Value, step
from fpm_sql.text import counted


@dataclass(frozen=True)
class Lines:
    step: Step
    # The step that reads the source, and nothing of ours.
    reading: Step
    description: str
    item: Column
    has_integer_key: bool
    notes: tuple[str, ...] = ()
    tallies: tuple[Tally, ...] = ()


def find_lines(executor: Executor, source: Source, *, portable: bool = False) -> Lines:
    """A `portable` step reads the source as a script can, with nothing that the run made."""
    options, relation = source.options, source.relation(executor)
    value = relation.value
    if portable:
        if relation.portable_value is None:
            raise InputError(
                "SQL needs a table, a view, or a plain UTF-8 or Parquet file. Make the data a "
                "view, or load it with the baskets command."
            )
        value = relation.portable_value
    everything = step("sources/columns", {"source": relation.value})
    choice = columns.choose(executor.columns(everything), relation, options)
    condition = _condition(executor.engine, options.where, relation.is_all_text)
    reading = layouts.rows(relation.value, condition, choice, options, relation.is_all_text)
    executor.columns(reading)

    rows, tallies = _rows(executor, value, condition, choice, relation, options)
    lines = layouts.lines(rows, choice, options)
    # Anything but a plain scan may be slow to repeat, or may give other rows the second time.
    is_plain_scan = relation.is_table and options.where is None and lines.file == reading.file
    lines = lines.stored(only_if=not (is_plain_scan and executor.engine.has_snapshot))
    is_numbered = not choice.keys or [key.kind in layouts.INTEGER_KINDS for key in choice.keys] == [
        True
    ]
    return Lines(
        lines.named("lines"),
        reading,
        relation.description,
        layouts.item_column(choice, options),
        has_integer_key=is_numbered and choice.time is None,
        notes=(f"Assumed {' '.join(choice.assumed)}.",) if choice.assumed else (),
        tallies=tallies,
    )


def _rows(
    executor: Executor,
    source: Value,
    condition: Value,
    choice: Choice,
    relation: Relation,
    options: SourceOptions,
) -> tuple[Step, tuple[Tally, ...]]:
    """The source's rows, each under the key of its basket."""
    if choice.layout == "log":
        key, item = layouts.key(choice.keys), Name(choice.items[0].name)
        events, tally = logs.page_views(source, key, item, condition, options)
        return visits.cut(events, visits.TYPED, options), (tally,)
    rows = layouts.rows(source, condition, choice, options, relation.is_all_text)
    if choice.time is None:
        return rows, ()
    is_typed = choice.time.kind.startswith(("timestamp", "date"))
    events = rows.named("events").stored(only_if=not is_typed)
    return visits.cut(
        events, visits.microseconds(executor, events, choice.time, options), options
    ), ()


def of_wanted_size(lines: Lines, options: SourceOptions) -> Lines:
    least, most = options.min_basket_size, options.max_basket_size
    if least is None and most is None:
        return lines
    every = lines.step.named("all_lines").stored()
    sizes = {"least": least or 0, "most": most or LARGEST_COUNT}
    left_out = step("sources/left_out", sizes, lines=every).stored()
    tally = Tally(
        step("sources/left_out_tally", left_out=left_out),
        lambda row: f"Left out {counted(row['baskets'], 'basket')} for their size.",
    )
    sized = step("sources/sized", lines=every, left_out=left_out).named("lines").stored()
    return replace(lines, step=sized, tallies=(*lines.tallies, tally))


def _condition(engine: Engine, where: str | None, is_all_text: bool) -> Value:
    if where is None:
        return True
    condition = engine.one_expression(where, "--where")
    if is_all_text:
        condition = engine.one_expression(with_numeric_comparisons(where), "--where")
    return Snippet("($condition)", condition=condition)
