"""Write a result to a file or a table: all or nothing, and never over the source."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

from fpm_sql.engines import duckdb
from fpm_sql.errors import EngineError, InputError
from fpm_sql.executor import Executor
from fpm_sql.options import RunOptions
from fpm_sql.rendering import statement
from fpm_sql.results import formats
from fpm_sql.results.contents import Contents
from fpm_sql.sources import tables
from fpm_sql.sources.opening import Source
from fpm_sql.steps import Name, Step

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
                self._replaced_table(engine)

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

    def _database(self, *, write: bool) -> AbstractContextManager[duckdb.DuckDB]:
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

    def _write_table(self, engine: duckdb.DuckDB, contents: Contents) -> None:
        executor = Executor(engine, self.options)
        name, replaced = self._name(engine), self._replaced_table(engine)

        def write() -> None:
            if replaced:
                engine.rows(statement("DROP TABLE {name}", name=name))
                self._require_source(executor, contents.lines)
            rows = contents.labelled(*contents.register(executor))
            executor.write(rows, "CREATE TABLE {name} AS {select}", name=name)
            comment = "COMMENT ON TABLE {name} IS {metadata}"
            engine.rows(statement(comment, name=name, metadata=contents.metadata))

        executor.run(write, commit=True)

    def _name(self, engine: duckdb.DuckDB) -> Name:
        return tables.new_name(engine, self.table or "")

    def _replaced_table(self, engine: duckdb.DuckDB) -> bool:
        wanted = [part.lower() for part in self._name(engine).parts]
        for table in tables.in_sight(engine):
            if [part.lower() for part in table[:3]] == wanted:
                if not table.is_table:
                    raise InputError(f"{self.table} is a view, which is never replaced.")
                if not self.replace:
                    raise InputError(f"The table {self.table} exists. Add --replace to replace it.")
                return True
        return False

    def _require_source(self, executor: Executor, lines: Step) -> None:
        """With the table dropped, the source must still be there, also behind a view or a query."""
        if self.source.is_database and self._is_the_sources_file:
            try:
                executor.columns(lines)
            except InputError:
                message = f"The source reads the table {self.table}, so it is never replaced."
                raise InputError(message) from None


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
