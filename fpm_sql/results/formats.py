"""Write a result as CSV, JSON or Parquet. DuckDB does the writing; this makes each cell fit."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from fpm_sql.executor import Executor
from fpm_sql.results import labels
from fpm_sql.results.contents import Contents
from fpm_sql.steps import Snippet, Value

_FORMULA = r"^[=+\-@\t\r]"
_JSON_NUMBER = (
    "CASE WHEN isfinite($x) THEN to_json($x) WHEN isnan($x) THEN to_json('NaN') "
    "WHEN $x > 0 THEN to_json('Infinity') WHEN $x < 0 THEN to_json('-Infinity') END"
)
_EXACT_NUMBERS = ("decimal", "hugeint", "uhugeint", "bignum")
_COPY_OPTIONS = {
    "csv": "FORMAT csv, HEADER true",
    "json": "FORMAT json, ARRAY true",
    "parquet": "FORMAT parquet, KV_METADATA {{fpm_sql: {metadata}}}",
}
FILE_FORMATS = tuple(_COPY_OPTIONS)


def write(executor: Executor, contents: Contents, file_format: str, path: Path) -> None:
    coded, items = contents.register(executor)
    shape, dictionary = contents.shape, contents.dictionary
    if file_format == "parquet":
        rows = contents.labelled(coded, items)
    else:
        finish = _csv_cell if file_format == "csv" else _json_cell
        rows = labels.in_sql(
            coded,
            items,
            shape,
            _json_label(dictionary),
            ordered=True,
            finish=lambda name, value: finish(contents, name, value),
        )
    copy = "COPY ({select}) TO {path} (" + _COPY_OPTIONS[file_format] + ")"
    executor.write(rows, copy, path=str(path), metadata=contents.metadata)


def has_formula_cells(contents: Contents) -> bool:
    """Whether a spreadsheet would run one of the CSV's cells, but for its leading apostrophe."""
    columns = [column for column in contents.rows.columns if _is_text(column)]
    columns += [contents.dictionary.table["text"]] if _has_text_cells(contents) else []
    return any(pc.any(pc.match_substring_regex(texts, _FORMULA)).as_py() for texts in columns)


def _is_text(column: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_string(column.type) or pa.types.is_large_string(column.type))


def _has_text_cells(contents: Contents) -> bool:
    return bool(contents.shape.single_items) and contents.dictionary.item.kind in (
        "varchar",
        "enum",
        "blob",
    )


def _json_label(dictionary: labels.Dictionary) -> Value:
    item_type = dictionary.table["item"].type
    if dictionary.item.kind in _EXACT_NUMBERS:
        return Snippet("CAST(text AS JSON)")
    if pa.types.is_floating(item_type):
        return Snippet(_JSON_NUMBER, x=Snippet("CAST(text AS DOUBLE)"))
    if pa.types.is_integer(item_type) or pa.types.is_boolean(item_type):
        return Snippet("to_json(item)")
    return Snippet("to_json(text)")


def _json_cell(contents: Contents, name: str, value: Value) -> Value:
    is_float = pa.types.is_floating(contents.rows[name].type)
    return Snippet(_JSON_NUMBER, x=value) if is_float else value


def _csv_cell(contents: Contents, name: str, value: Value) -> Value:
    if pa.types.is_nested(contents.rows[name].type):
        return Snippet("to_json($list)", list=value)
    is_item = name in contents.shape.single_items
    text = Snippet("json_extract_string($item, '$')", item=value) if is_item else value
    if not (_has_text_cells(contents) if is_item else _is_text(contents.rows[name])):
        return text
    guard = "if(regexp_matches($text, $formula), '''' || ($text), $text)"
    return Snippet(guard, text=text, formula=_FORMULA)
