"""What a result holds: its rows, with codes for items, and all that is needed to read them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import pyarrow as pa

from fpm_sql.executor import Executor
from fpm_sql.results import labels
from fpm_sql.results.distributed import Distributed
from fpm_sql.results.run import Run
from fpm_sql.results.shape import ITEMS, NAMES, Codes, Shape
from fpm_sql.sources.named_items import as_text
from fpm_sql.steps import Step, Value


@dataclass(frozen=True)
class Contents:
    held: pa.Table | Distributed
    dictionaries: Mapping[str, labels.Dictionary]
    shape: Shape
    run: Run
    # The step that read the source, which a write must leave able to run.
    lines: Step | None
    # Whether the rows stand in the shape's order, which every output then keeps.
    is_sorted: bool = False
    # For a result that was opened again, the rows that it had when it was stored.
    stored_rows: int | None = None

    @property
    def rows(self) -> pa.Table:
        return self.held.collected if isinstance(self.held, Distributed) else self.held

    @property
    def dictionary(self) -> labels.Dictionary:
        return self.dictionaries[ITEMS]

    @property
    def metadata(self) -> str:
        return self.run.metadata(self.shape.noun, len(self.held), self.shape.groups)

    @property
    def named_codes(self) -> set[int]:
        """Those of the items that the run's constraints name."""
        given = self.run.parameters
        named = [given.get(name, ()) for name in ("containing", "antecedent", "consequent")]
        texts = {as_text(item) for items in named for item in items}
        known = self.dictionary.table["text"].to_pylist() if texts else []
        return {code for code, text in enumerate(known, start=1) if text in texts}

    def spelled(self, role: str, code: int) -> str:
        """How people are shown a code: an item with its name, or a group's value."""
        text = self.dictionaries[role].text(code)
        names = self.dictionaries.get(NAMES) if role == ITEMS else None
        name = names and names.text(code)
        return "NULL" if text is None else text if name in (None, text) else f"{name} ({text})"

    def register_rows(self, executor: Executor) -> Step:
        if isinstance(self.held, Distributed) and executor.engine.renderer.dialect == "spark":
            return executor.register("result", self.held.frame).grouped(bool(self.shape.groups))
        return executor.register("result", self.rows)

    def labelled(
        self,
        executor: Executor,
        label: Callable[[labels.Dictionary, Codes], Value] = lambda own, codes: own.label,
        finish: Callable[[str, Value], Value] = lambda name, value: value,
        *,
        ordered: bool = False,
    ) -> Step:
        """Show the rows and the dictionaries to an engine, and give the step that joins them."""
        dictionaries = {
            role: executor.register(f"{role}_dictionary", own.table)
            for role, own in self.dictionaries.items()
        }
        return labels.in_sql(
            self.register_rows(executor),
            dictionaries,
            self.shape,
            lambda codes: label(self.dictionaries[codes.dictionary], codes),
            ordered=ordered or self.is_sorted,
            finish=finish,
        )
