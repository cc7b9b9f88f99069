"""Rows that stay on Spark's executors until someone asks for them here."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pyarrow as pa


@dataclass
class Distributed:
    frame: Any
    size: int

    def __len__(self) -> int:
        return self.size

    @cached_property
    def collected(self) -> pa.Table:
        return self.frame.toArrow()

    def free(self) -> None:
        from fpm_sql.engines import spark

        spark.free(self.frame)
