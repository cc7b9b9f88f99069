"""DuckDB: connect, run, materialise and fetch Arrow."""

import re
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
import pyarrow as pa

from fpm_sql.errors import EngineError, FpmError, InputError, TooManyResults
from fpm_sql.rendering import SCRATCH_PREFIX, statement
from fpm_sql.steps import Name, Verbatim

Connection = duckdb.DuckDBPyConnection
DriverError = duckdb.Error

# A lent connection may hold tables of the same names, from a printed script.
_LENT_PREFIX = f"{SCRATCH_PREFIX}{secrets.token_hex(2)}_"
_RESERVED_DATABASE_NAMES = ("main", "temp", "system", "memory")
# Files in this format open in every DuckDB that we support.
_STORAGE_VERSION = "v1.2.0"
_BATCH_ROWS = 1 << 19


class Column(NamedTuple):
    name: str
    type: str
    kind: str
    element: "Column | None"


class DuckDB:
    def __init__(self, connection: Connection, *, is_lent: bool) -> None:
        self.connection = connection
        self.is_lent = is_lent
        self.prefix = _LENT_PREFIX if is_lent else SCRATCH_PREFIX

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return self.connection.execute(sql).fetchall()

    def table(self, select: str) -> pa.Table:
        return self.connection.sql(select).to_arrow_table()

    def batches(self, select: str) -> pa.RecordBatchReader:
        return self.connection.sql(select).to_arrow_reader(_BATCH_ROWS)

    def columns(self, select: str) -> list[Column]:
        relation = self.connection.sql(select)
        return [_column(*pair) for pair in zip(relation.columns, relation.types, strict=True)]

    def plan(self, select: str) -> str:
        return "\n".join(plan for _, plan in self.rows(f"EXPLAIN {select}"))

    def register(self, name: str, table: pa.Table) -> None:
        self.connection.register(name, table)

    def unregister(self, name: str) -> None:
        self.connection.unregister(name)

    def interrupt(self) -> None:
        self.connection.interrupt()

    def progress(self) -> float | None:
        percent = self.connection.query_progress()
        return percent / 100 if percent >= 0 else None

    def measure_progress(self) -> None:
        if not self.is_lent:
            self.rows("SET enable_progress_bar = true; SET enable_progress_bar_print = false")

    @contextmanager
    def transaction(self, *, commit: bool) -> Iterator[None]:
        """One snapshot of the data. Unless it commits, all that was made in it goes at its end."""
        if not (commit or self.is_lent):
            # The file is locked, and the connection ends with the job. Outside a transaction,
            # scratch tables have statistics, and free their memory when they are dropped.
            yield
            return
        self.rows("BEGIN")
        try:
            yield
        except BaseException:
            self.rows("ROLLBACK")
            raise
        self.rows("COMMIT" if commit else "ROLLBACK")


def create_scratch(name: str, select: str) -> str:
    return f"CREATE TEMP TABLE {name} AS\n{select}"


def drop_scratch(name: str) -> str:
    return f"DROP TABLE IF EXISTS temp.main.{name}"


@contextmanager
def in_memory(threads: int | None = None, memory_limit: str | None = None) -> Iterator[DuckDB]:
    """A connection of our own, which downloads nothing and spills to a private folder."""
    with tempfile.TemporaryDirectory(prefix="fpm-sql-") as spill:
        config: dict[str, Any] = {"temp_directory": spill, "autoinstall_known_extensions": False}
        if threads is not None:
            config["threads"] = threads
        with duckdb.connect(config=config) as connection:
            engine = DuckDB(connection, is_lent=False)
            engine.rows("SET python_enable_replacements = false; SET enable_progress_bar = false")
            if memory_limit is not None:
                try:
                    engine.rows(statement("SET memory_limit = {size}", size=memory_limit))
                except duckdb.Error:
                    message = f"--memory-limit takes a size such as 2GB, not {memory_limit!r}."
                    raise InputError(message) from None
            yield engine


@contextmanager
def opened(
    path: Path, threads: int | None = None, memory_limit: str | None = None, *, write: bool = False
) -> Iterator[DuckDB]:
    """A connection whose current database is this file."""
    with in_memory(threads, memory_limit) as engine:
        try:
            _attach(engine, path, write=write)
        except duckdb.Error as error:
            if "file handle conflict" not in str(error):
                raise _not_opened(path, error) from None
        else:
            yield engine
            return
    # This process has the file open already, and DuckDB allows it only one instance.
    for read_only in (False, True):
        try:
            sibling = duckdb.connect(path, read_only=read_only)
        except duckdb.Error:
            continue
        with sibling:
            yield DuckDB(sibling, is_lent=True)
        return
    raise InputError(f"{path} is open on another connection here. Pass that connection instead.")


def lent(connection: Connection) -> DuckDB:
    """Borrow a connection. DuckDB has no savepoints, so its owner must have no transaction open."""
    engine = DuckDB(connection, is_lent=True)
    try:
        in_transaction = len({engine.rows("SELECT txid_current()")[0] for _ in range(2)}) == 1
    except duckdb.ConnectionException:
        raise InputError("The connection is closed.") from None
    except (duckdb.TransactionException, duckdb.InvalidInputException):
        in_transaction = True
    if in_transaction:
        raise InputError(
            "The connection is inside an open transaction, which a failure or Ctrl-C here "
            "would abort. Commit or roll back first."
        )
    return engine


def one_expression(sql: str, option: str) -> Verbatim:
    try:
        duckdb.SQLExpression(sql)
    except duckdb.Error as error:
        raise InputError(f"{option} takes one SQL expression. {reason(error)}") from None
    return _ended(sql)


def one_select(sql: str, option: str) -> Verbatim:
    try:
        statements = duckdb.extract_statements(sql)
    except duckdb.Error as error:
        raise InputError(f"{option} takes one SELECT. {reason(error)}") from None
    if [found.type for found in statements] != [duckdb.StatementType.SELECT]:
        raise InputError(f"{option} takes one SELECT, and nothing else.")
    text = sql.encode()
    for start, _ in reversed(duckdb.tokenize(sql)):
        if text[start : start + 1] == b";":
            text = text[:start]
    return _ended(text.decode())


def reason(error: Exception) -> str:
    """DuckDB's message, without its excerpt of our SQL and its advice on options of its own."""
    return re.split(r"\n+(?:LINE \d+:|Possible (?:fix|[Ss]olution))", str(error))[0].strip()


def explained(error: Exception, step: str, *, reads_source: bool) -> FpmError:
    message = reason(error)
    if refusal := re.match(r"Invalid Input Error: (Too many results: .*)", message, re.DOTALL):
        return TooManyResults(refusal[1])
    if isinstance(error, duckdb.OutOfMemoryException):
        return EngineError(
            f"The step {step} ran out of memory. Raise --memory-limit, or lower --threads. "
            + message
        )
    if reads_source and not isinstance(error, duckdb.InternalException | duckdb.FatalException):
        return InputError(f"The source cannot be read. {message}")
    return EngineError(f"The step {step} failed. {message}")


def _attach(engine: DuckDB, path: Path, *, write: bool) -> None:
    # The name is the one that DuckDB gives the file, which views in it may use.
    name = path.name.lstrip(".").partition(".")[0] or "source"
    name += "_db" if name.lower() in _RESERVED_DATABASE_NAMES else ""
    mode = "READ_WRITE" if write else "READ_ONLY"
    if write and not path.exists():
        mode += f", STORAGE_VERSION '{_STORAGE_VERSION}'"
    template = "ATTACH {path} AS {name} (TYPE DUCKDB, {mode}); USE {name}"
    engine.rows(statement(template, path=str(path.resolve()), name=Name(name), mode=Verbatim(mode)))


def _not_opened(path: Path, error: Exception) -> InputError:
    message = reason(error)
    if "Could not set lock" in message or "used by another process" in message:
        holder = re.search(r"held in (.*?\(PID \d+\))", message)
        return InputError(
            f"{path} is locked by another program{f', {holder[1]}' if holder else ''}. "
            "Close it there, or work on a copy."
        )
    if "not a valid DuckDB database" in message:
        return InputError(
            f"{path} is not a DuckDB database. Other files are known by their ending: "
            ".csv, .tsv, .txt or .parquet."
        )
    return InputError(f"{path} cannot be opened. {message}")


def _ended(sql: str) -> Verbatim:
    """A line break ends a closing comment, which would otherwise swallow our bracket."""
    return Verbatim(sql.strip() + ("\n" if "--" in sql else ""))


def _column(name: str, column_type: Any) -> Column:
    is_list = column_type.id in ("list", "array")
    element = _column(name, column_type.children[0][1]) if is_list else None
    return Column(name, str(column_type), column_type.id, element)
