"""Turn a relation into order lines, whatever the types of its key and its items."""

from dataclasses import dataclass

from fpm_sql.engines.base import Column, Engine
from fpm_sql.errors import InputError
from fpm_sql.executor import Executor
from fpm_sql.rendering import with_numeric_comparisons
from fpm_sql.sources.opening import Source
from fpm_sql.steps import Name, Snippet, Step, Value, step
from fpm_sql.text import listed, no_such

_INTEGER_KINDS = ("tinyint", "smallint", "integer", "bigint", "utinyint", "usmallint", "uinteger")
_NESTED_KINDS = ("list", "array", "struct", "map", "union", "variant")


@dataclass(frozen=True)
class Lines:
    step: Step
    # The same for a script, which should survive a renamed file.
    portable_step: Step | None
    description: str
    item: Column
    has_integer_key: bool


def find_lines(executor: Executor, source: Source) -> Lines:
    options = source.options
    relation = source.relation(executor)
    columns = executor.columns(step("sources/columns", {"source": relation.value}))
    names = [column.name for column in columns]
    item = None if options.item is None else _column(columns, options.item)
    keys = [_column(columns, name) for name in dict.fromkeys(options.basket)]
    if item is None or not (keys or item.element):
        missing = " and ".join(["--basket"] * (not keys) + ["--item"] * (item is None))
        raise InputError(f"Name the columns with {missing}. The columns are {listed(names)}.")
    if item in keys:
        raise InputError(f"--basket and --item both name the column {item.name!r}.")
    if (item.element or item).kind in _NESTED_KINDS:
        raise InputError(
            f"The column {item.name!r} is a {item.type}. Items are scalars or lists of scalars; "
            "use --query to pick one out."
        )
    values = {
        "basket": _key(keys),
        "item": Name(item.name) if item.element else _exact(item, Name(item.name)),
        "condition": _condition(executor.engine, options.where, relation.is_all_text),
    }

    def lines_of(value: Value) -> Step:
        lines = step("sources/lines", {"source": value, **values})
        if item.element is None:
            return lines
        member = {"item": _exact(item.element, Name("item"))}
        return step("sources/unnested", member, lists=lines.named("lists")).named("lines")

    lines = lines_of(relation.value)
    executor.columns(lines)
    # Anything but a plain scan may be slow to repeat, or may give other rows the second time.
    is_plain_scan = relation.is_table and options.where is None and item.element is None
    return Lines(
        lines.stored(only_if=not (is_plain_scan and executor.engine.has_snapshot)),
        None if relation.is_nameless else lines_of(relation.portable_value or relation.value),
        relation.description,
        item.element or item,
        has_integer_key=not keys or (len(keys) == 1 and keys[0].kind in _INTEGER_KINDS),
    )


def _column(columns: list[Column], wanted: str) -> Column:
    for fold in (str, str.lower):
        for column in columns:
            if fold(column.name) == fold(wanted):
                return column
    raise InputError(no_such("column", wanted, [column.name for column in columns]))


def _exact(column: Column, value: Value) -> Value:
    """Compare text by code point, whatever collation its column has."""
    return Snippet('$text COLLATE "C"', text=value) if column.type == "VARCHAR" else value


def _key(keys: list[Column]) -> Value:
    parts = [_exact(key, Name(key.name)) for key in keys]
    if len(parts) <= 1:
        return parts[0] if parts else Snippet("row_id()")
    fields = tuple(
        Snippet("$name := $part", name=Name(key.name), part=part)
        for key, part in zip(keys, parts, strict=True)
    )
    key: Value = Snippet("struct_pack($fields)", fields=fields)
    for column in keys:
        key = Snippet("if($part IS NULL, NULL, $key)", part=Name(column.name), key=key)
    return key


def _condition(engine: Engine, where: str | None, is_all_text: bool) -> Value:
    if where is None:
        return True
    condition = engine.one_expression(where, "--where")
    if is_all_text:
        condition = engine.one_expression(with_numeric_comparisons(where), "--where")
    return Snippet("($condition)", condition=condition)
