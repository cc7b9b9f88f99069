"""Rows that stay on Spark's executors until someone asks for them here."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pyarrow as pa


@dataclass
class Distributed:
    frame: Any
    size: int
    # What the frame is computed from, and the quickest way to bring its rows here.
    checkpoint: Any
    collect: Callable[[], pa.Table]

    def __len__(self) -> int:
        return self.size

    @cached_property
    def collected(self) -> pa.Table:
        return self.collect()

    def free(self) -> None:
        from fpm_sql.engines import spark

        spark.free(self.checkpoint)
