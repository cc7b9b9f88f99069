"""Write a result to a file or a table: all or nothing, and never over the source."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

from fpm_sql.engines import duckdb
from fpm_sql.engines.base import Engine
from fpm_sql.errors import EngineError, InputError
from fpm_sql.executor import Executor
from fpm_sql.options import RunOptions
from fpm_sql.results import formats
from fpm_sql.results.contents import Contents
from fpm_sql.results.table_writing import Table, table_to_write
from fpm_sql.sources.opening import Source

_DATABASE_ENDINGS = (".duckdb", ".ddb", ".db")


@dataclass(frozen=True)
class Target:
    """A file, a table in a DuckDB file, or with no path a table in the source's database."""

    source: Source
    path: Path | None
    table: str | None
    replace: bool
    options: RunOptions

    def __str__(self) -> str:
        places = [self.table and f"the table {self.table}", str(self.path or "")]
        return " in ".join(filter(None, places))

    def check(self) -> None:
        """Raise now what would stop the write, so that no one waits for a result in vain."""
        self._check_path()
        if self.table is not None and not self._is_new_file:
            with self._database(write=False) as engine:
                executor = Executor(engine, self.options)
                executor.run(lambda: self._table(executor))

    def write(self, contents: Contents) -> None:
        self._check_path()
        if self.path is not None and (self.table is None or self._is_new_file):
            with all_or_nothing(self.path) as draft:
                self._write_new_file(contents, draft)
        else:
            with self._database(write=True) as engine:
                self._write_table(engine, contents)

    @property
    def _is_new_file(self) -> bool:
        return self.path is not None and not self.path.exists()

    @property
    def _is_the_sources_file(self) -> bool:
        place = self.source.place
        if self.path is None or self._is_new_file:
            return self.path is None
        return isinstance(place, Path) and place.exists() and self.path.samefile(place)

    def _check_path(self) -> None:
        path = self.path
        if path is None:
            if not self.source.is_database:
                raise InputError("The source is no database, so --into needs --output FILE.duckdb.")
            return
        is_database = path.suffix.lower() in _DATABASE_ENDINGS
        if is_database and self.table is None:
            raise InputError(f"Name the table to write in {path} with --into.")
        if self.table is not None and not is_database:
            raise InputError(
                f"--into names a table, so --output must be a .duckdb file, not {path}."
            )
        if not is_database and path.suffix.lower()[1:] not in formats.FILE_FORMATS:
            raise InputError(f"{path} must end in .csv, .json, .parquet or .duckdb.")
        if not path.parent.is_dir():
            raise InputError(f"There is no folder {path.parent}.")
        if path.is_dir():
            raise InputError(f"{path} is a folder.")
        if not is_database and path.exists():
            if self._is_the_sources_file:
                raise InputError(f"{path} is the source, which is never replaced.")
            if not self.replace:
                raise InputError(f"{path} exists. Add --replace to replace it.")

    def _database(self, *, write: bool) -> AbstractContextManager[Engine]:
        if self.path is None:
            return self.source.connect(self.options, write=write)
        return duckdb.opened(
            self.path, self.options.threads, self.options.memory_limit, write=write
        )

    def _write_new_file(self, contents: Contents, draft: Path) -> None:
        limits = (self.options.threads, self.options.memory_limit)
        if self.table is not None:
            with duckdb.opened(draft, *limits, write=True) as engine:
                self._write_table(engine, contents)
            return
        with duckdb.in_memory(*limits) as engine:
            executor = Executor(engine, self.options)
            executor.run(lambda: formats.write(executor, contents, draft.suffix.lower()[1:], draft))

    def _write_table(self, engine: Engine, contents: Contents) -> None:
        executor = Executor(engine, self.options)
        executor.run(lambda: self._table(executor).write(contents), commit=True)

    def _table(self, executor: Executor) -> Table:
        source = self.source if self.source.is_database and self._is_the_sources_file else None
        return table_to_write(executor, self.table or "", self.replace, source)


@contextmanager
def all_or_nothing(path: Path) -> Iterator[Path]:
    """A draft beside the file, which takes its place only when it is whole."""
    final = path.resolve()
    try:
        with tempfile.TemporaryDirectory(prefix=".fpm-sql-", dir=final.parent) as folder:
            draft = Path(folder, path.name)
            yield draft
            if final.exists():
                shutil.copymode(final, draft)
            draft.replace(final)
    except OSError as error:
        kind = InputError if isinstance(error, PermissionError) else EngineError
        raise kind(f"{path} cannot be written: {error.strerror}.") from None
