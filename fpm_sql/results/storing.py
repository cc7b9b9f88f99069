"""Write a result to a file or a table: all or nothing, and never over the source."""

import glob
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from fpm_sql.engines import duckdb
from fpm_sql.engines.base import Engine
from fpm_sql.errors import EngineError, InputError
from fpm_sql.executor import Executor, run_on
from fpm_sql.options.commands import RunOptions
from fpm_sql.rendering import DUCKDB, quoted_texts
from fpm_sql.results import formats
from fpm_sql.results.contents import Contents
from fpm_sql.results.table_writing import Table, table_to_write
from fpm_sql.sources.lines import find_lines
from fpm_sql.sources.opening import Source
from fpm_sql.steps import step
from fpm_sql.text import user_path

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
            run_on(self._database(write=False), self.options, self._table)

    def write(self, contents: Contents) -> None:
        self._check_path()
        if self.path is not None and (self.table is None or self._is_new_file):
            with all_or_nothing(self.path) as draft:
                self._write_new_file(contents, draft)
        else:
            self._write_table(self._database(write=True), contents)

    @property
    def _is_new_file(self) -> bool:
        return self.path is not None and not self.path.exists()

    @property
    def _is_the_sources_file(self) -> bool:
        if self.path is None or self._is_new_file:
            return self.path is None
        return _is_file_of(self.source, self.path)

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
        require_free_path(path, self.source, self.replace, is_database=is_database)

    def _database(self, *, write: bool) -> AbstractContextManager[Engine]:
        if self.path is None:
            return self.source.connect(self.options, write=write)
        return duckdb.opened(
            self.path, self.options.threads, self.options.memory_limit, write=write
        )

    def _write_new_file(self, contents: Contents, draft: Path) -> None:
        limits, form = (self.options.threads, self.options.memory_limit), draft.suffix.lower()[1:]
        if self.table is not None:
            self._write_table(duckdb.opened(draft, *limits, write=True), contents)
        else:
            engine = duckdb.in_memory(*limits)
            run_on(engine, self.options, lambda on: formats.write(on, contents, form, draft))

    def _write_table(self, connecting: AbstractContextManager[Engine], contents: Contents) -> None:
        run_on(connecting, self.options, lambda on: self._table(on).write(contents), commit=True)

    def _table(self, executor: Executor) -> Table:
        # A lent connection may have any file open, this one included.
        may_hold_source = self._is_the_sources_file or isinstance(
            self.source.place, duckdb.Connection
        )
        source = self.source if self.source.is_database and may_hold_source else None
        inputs = [
            other.table
            for other in self.source.other_inputs
            if (
                _is_same(other.path, self.path or next(iter(self.source.paths), None))
                if other.path
                else source
            )
        ]
        return table_to_write(executor, self.table or "", self.replace, source, inputs)


def require_free_path(
    path: Path, source: Source, replace: bool, *, is_database: bool = False
) -> None:
    """A database is written into, and any other file is replaced."""
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}.")
    if path.is_dir():
        raise InputError(f"{path} is a folder.")
    if not is_database and path.exists():
        if _is_file_of(source, path) or (replace and _is_behind(source, path)):
            raise InputError(f"{path} is the source, which is never replaced.")
        if any(_is_same(other.path, path) for other in source.other_inputs):
            raise InputError(f"{path} is an input of this run, which is never replaced.")
        if not replace:
            raise InputError(f"{path} exists. Add --replace to replace it.")


def _is_file_of(source: Source, path: Path) -> bool:
    return any(_is_same(own, path) for own in source.paths)


def _is_same(one: Path | None, other: Path | None) -> bool:
    return bool(one and other and one.exists() and other.exists() and one.samefile(other))


def _is_behind(source: Source, path: Path) -> bool:
    """Whether a query or a view of the source reads this file."""
    if source.dialect != "duckdb" or not source.is_database:
        return False
    with suppress(InputError):  # a source that is gone reads nothing
        quiet = RunOptions(quiet=True)
        named = run_on(source.connect(quiet), quiet, partial(_paths_named, source=source))
        return any(os.path.exists(other) and path.samefile(other) for other in named)  # noqa: PTH110
    return False


def _paths_named(executor: Executor, source: Source) -> list[Path]:
    """Each quoted text in the source's SQL, and in the views that it mentions, taken as a glob."""
    sql = DUCKDB.select(find_lines(executor, source).reading)
    views = dict(executor.engine.rows(DUCKDB.select(step("sources/views"))))
    while mentioned := [name for name in views if _mentions(sql, name)]:
        sql += "".join(views.pop(name) for name in mentioned)
    patterns = [user_path(text) for text in quoted_texts(sql)]
    return [Path(found) for p in patterns for found in [str(p), *glob.glob(str(p), recursive=True)]]  # noqa: PTH207


def _mentions(sql: str, name: str) -> bool:
    return re.search(rf"(?<!\w){re.escape(name)}(?!\w)", sql, re.IGNORECASE) is not None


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
