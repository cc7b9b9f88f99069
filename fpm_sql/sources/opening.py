"""Open a source, and find the relation in it that is to be mined."""

import os
import re
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fpm_sql.engines import duckdb
from fpm_sql.engines.base import Engine, require
from fpm_sql.errors import InputError
from fpm_sql.executor import Executor
from fpm_sql.options import RunOptions, SourceOptions
from fpm_sql.sources import files, tables
from fpm_sql.sources.relation import Relation
from fpm_sql.steps import Snippet, Verbatim
from fpm_sql.text import near_matches

_ADDRESSES = {
    "postgres": r"postgres(ql)?://|(.* )?(host|dbname|user|password|service) ?=",
    "spark": r"(spark|sc)://|local(-cluster)?\[.*\]$|local$",
}
_DRIVERS = {
    "psycopg.Connection": "postgres",
    "pyspark.SparkSession": "spark",
    "pyspark.DataFrame": "spark",
}


@dataclass(frozen=True)
class Source:
    """A path, an address, a connection or a frame, with the options that say what to read there."""

    # An address may hold a password.
    place: Any = field(repr=False)
    options: SourceOptions
    dialect: str = "duckdb"

    @property
    def is_database(self) -> bool:
        return not (isinstance(self.place, Path) and files.is_data_file(self.place))

    def connect(self, run: RunOptions, *, write: bool = False) -> AbstractContextManager[Engine]:
        if self.dialect == "postgres":
            return self._postgres(run)
        if self.dialect == "spark":
            return nullcontext(self._spark(run))
        if not isinstance(self.place, Path):
            return nullcontext(duckdb.lent(self.place))
        require_file(self.place)
        if self.is_database:
            return duckdb.opened(self.place, run.threads, run.memory_limit, write=write)
        return duckdb.in_memory(run.threads, run.memory_limit)

    def relation(self, executor: Executor) -> Relation:
        options = self.options
        is_frame = hasattr(self.place, "sparkSession")
        if (is_frame or not self.is_database) and (options.table or options.query) is not None:
            raise InputError(
                "This source is one table, so it takes no --table or --query. "
                "Use --where to choose rows."
            )
        if is_frame:
            view = executor.scratch_name(executor.register("source", self.place))
            return Relation(Verbatim(view), "the data frame", is_nameless=True)
        if not self.is_database:
            return files.relation(self.place, options)
        if options.query is not None:
            query = executor.engine.one_select(options.query, "--query")
            return Relation(Snippet("($query) AS source", query=query), "the query")
        return tables.relation(executor, options.table)

    def _postgres(self, run: RunOptions) -> AbstractContextManager[Engine]:
        require("psycopg", "postgres", "PostgreSQL")
        from fpm_sql.engines import postgres

        if isinstance(self.place, str):
            return postgres.connected(self.place, run.memory_limit)
        return nullcontext(postgres.Postgres(self.place, run.memory_limit, is_lent=True))

    def _spark(self, run: RunOptions) -> Engine:
        require("pyspark", "spark", "Spark")
        from fpm_sql.engines import spark

        if isinstance(self.place, str):
            return spark.Spark(spark.session_at(self.place, run.memory_limit), is_lent=False)
        return spark.Spark(getattr(self.place, "sparkSession", self.place), is_lent=True)


def source(given: Any, options: SourceOptions) -> Source:
    if isinstance(given, duckdb.Connection):
        return Source(given, options)
    if isinstance(given, str) and not os.path.isfile(given):  # noqa: PTH113
        for dialect, pattern in _ADDRESSES.items():
            if re.match(pattern, given):
                return Source(given, options, dialect)
        if scheme := re.match(r"[\w+.-]+://", given):
            raise InputError(
                f"{scheme[0]} is not an address that fpm-sql knows. "
                "It takes postgresql://, spark://, sc:// and local[n]."
            )
    if isinstance(given, str | os.PathLike):
        path = Path(given).expanduser()
        require_file(path)
        return Source(path.absolute(), options)
    # By name, since importing a driver is slow, and it may not be installed.
    for kind in type(given).__mro__:
        if driver := _DRIVERS.get(f"{kind.__module__.partition('.')[0]}.{kind.__name__}"):
            return Source(given, options, driver)
    raise InputError(
        "A source is a path, a database address, a DuckDB or psycopg connection, a SparkSession "
        f"or a Spark DataFrame, not a {type(given).__name__}."
    )


def require_file(path: Path) -> None:
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file.")
        if not path.is_file():
            beside = [p.name for p in path.parent.iterdir()] if path.parent.is_dir() else []
            raise InputError(f"There is no file {path}.{near_matches(path.name, beside)}")
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}.") from None
