"""What a result holds: its rows, with codes for items, and all that is needed to read them."""

from dataclasses import dataclass

import pyarrow as pa

from fpm_sql.executor import Executor
from fpm_sql.results import labels
from fpm_sql.results.distributed import Distributed
from fpm_sql.results.run import Run
from fpm_sql.results.shape import Shape
from fpm_sql.steps import Step


@dataclass(frozen=True)
class Contents:
    held: pa.Table | Distributed
    dictionary: labels.Dictionary
    shape: Shape
    run: Run
    # The step that read the source, which a write must leave able to run.
    lines: Step
    # Whether the rows stand in the shape's order, which every output then keeps.
    is_sorted: bool = False

    @property
    def rows(self) -> pa.Table:
        return self.held.collected if isinstance(self.held, Distributed) else self.held

    @property
    def metadata(self) -> str:
        return self.run.metadata(self.shape.noun)

    def register(self, executor: Executor) -> tuple[Step, Step]:
        """Show the rows and the dictionary to an engine."""
        return self.register_rows(executor), executor.register("dictionary", self.dictionary.table)

    def register_rows(self, executor: Executor) -> Step:
        if isinstance(self.held, Distributed) and executor.engine.renderer.dialect == "spark":
            return executor.register("result", self.held.frame)
        return executor.register("result", self.rows)

    def labelled(self, coded: Step, items: Step) -> Step:
        label = self.dictionary.label
        return labels.in_sql(coded, items, self.shape, label, ordered=self.is_sorted)
