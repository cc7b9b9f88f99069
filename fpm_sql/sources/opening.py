"""Open a source, and find the relation in it that is to be mined."""

import os
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fpm_sql.engines import duckdb
from fpm_sql.errors import InputError
from fpm_sql.executor import Executor
from fpm_sql.options import RunOptions, SourceOptions
from fpm_sql.sources import files, tables
from fpm_sql.sources.relation import Relation
from fpm_sql.steps import Snippet
from fpm_sql.text import near_matches


@dataclass(frozen=True)
class Source:
    """A path or an open connection, with the options that say what to read there."""

    place: Path | duckdb.Connection
    options: SourceOptions

    @property
    def is_database(self) -> bool:
        return not (isinstance(self.place, Path) and files.is_data_file(self.place))

    def connect(
        self, run: RunOptions, *, write: bool = False
    ) -> AbstractContextManager[duckdb.DuckDB]:
        if not isinstance(self.place, Path):
            return nullcontext(duckdb.lent(self.place))
        require_file(self.place)
        if self.is_database:
            return duckdb.opened(self.place, run.threads, run.memory_limit, write=write)
        return duckdb.in_memory(run.threads, run.memory_limit)

    def relation(self, executor: Executor) -> Relation:
        options = self.options
        if isinstance(self.place, Path) and not self.is_database:
            if options.table is not None or options.query is not None:
                raise InputError(
                    f"{self.place} is one table, so it takes no --table or --query. "
                    "Use --where to choose rows."
                )
            return files.relation(self.place, options)
        if options.query is not None:
            query = duckdb.one_select(options.query, "--query")
            return Relation(Snippet("($query)", query=query), "the query")
        return tables.relation(executor, options.table)


def source(given: Any, options: SourceOptions) -> Source:
    if isinstance(given, duckdb.Connection):
        return Source(given, options)
    if isinstance(given, str | os.PathLike):
        path = Path(given).expanduser()
        require_file(path)
        return Source(path.absolute(), options)
    raise InputError(
        "A source is a DuckDB connection, or the path of a DuckDB, CSV or Parquet file, "
        f"not a {type(given).__name__}."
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
