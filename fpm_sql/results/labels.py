"""Put the items back in place of their codes."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from fpm_sql.engines.base import Column
from fpm_sql.results.shape import Shape
from fpm_sql.steps import Name, Snippet, Step, Value, Verbatim, step

# Arrow changes these types, so they are restored from their text.
_NOT_IN_ARROW = (
    *("uuid", "enum", "hugeint", "uhugeint", "bignum", "bit"),
    *("time with time zone", "interval", "geometry"),
)


@dataclass(frozen=True)
class Dictionary:
    """The items of a result: code, item and text, with code 1 in the first row."""

    table: pa.Table
    item: Column

    @property
    def label(self) -> Value:
        """The item in its own type, in SQL over the table."""
        if self.item.kind in _NOT_IN_ARROW or self.item.type == "JSON":
            return Snippet("cast_to_type(text, $like)", like=Verbatim(f"NULL::{self.item.type}"))
        return Name("item")

    def text(self, code: int) -> str:
        text: str = self.table["text"][code - 1].as_py()
        return text


def in_sql(
    coded: Step,
    items: Step,
    shape: Shape,
    label: Value,
    *,
    ordered: bool,
    finish: Callable[[str, Value], Value] = lambda name, value: value,
) -> Step:
    """`finish` may make each column's value fit for a format."""
    columns = []
    for name in shape.columns:
        plain: Value = Name("coded", name)
        value = plain
        if name in shape.item_lists:
            value = Snippet("list_select(labels, $codes)", codes=plain)
        elif name in shape.single_items:
            value = Snippet("list_extract(labels, $code)", code=plain)
        value = finish(name, value)
        named = Snippet("$value AS $name", value=value, name=Name(name))
        columns.append(plain if value is plain else named)
    values = {"columns": tuple(columns), "label": label, "order": shape.order_by if ordered else ()}
    return step("results/labelled", values, coded=coded, items=items)


def in_arrow(coded: pa.Table, dictionary: Dictionary, shape: Shape) -> pa.Table:
    items = dictionary.table["item"]
    # A spare first label lets a code serve as an index.
    labels = pa.concat_arrays([pa.nulls(0, items.type), *items[:1].chunks, *items.chunks])

    def label_lists(codes: Any) -> Any:
        offsets = pc.subtract(codes.offsets, codes.offsets[0])
        return pa.ListArray.from_arrays(offsets, labels.take(codes.flatten()))

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        for name in shape.item_lists:
            chunks = list(pool.map(label_lists, filter(len, coded[name].chunks)))
            column = pa.chunked_array(chunks, pa.list_(items.type))
            coded = coded.set_column(coded.schema.get_field_index(name), name, column)
    for name in shape.single_items:
        coded = coded.set_column(coded.schema.get_field_index(name), name, labels.take(coded[name]))
    return coded
