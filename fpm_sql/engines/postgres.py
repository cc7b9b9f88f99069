"""PostgreSQL, through psycopg."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import IO, Any

import psycopg
import pyarrow as pa
import pyarrow.compute as pc
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus
from psycopg.rows import tuple_row
from pyarrow import csv

from fpm_sql.engines.base import Column, Engine
from fpm_sql.errors import InputError
from fpm_sql.rendering import DUCKDB, POSTGRES
from fpm_sql.steps import Name, Value, step

_CONNECT_SECONDS = 10
_BATCH_BYTES = 4 << 20
# Each type that DuckDB has too: its name there, and its family. Any other is taken as text.
_TYPES = {
    "bool": ("BOOLEAN", "boolean"),
    "int2": ("SMALLINT", "smallint"),
    "int4": ("INTEGER", "integer"),
    "int8": ("BIGINT", "bigint"),
    "float4": ("FLOAT", "float"),
    "float8": ("DOUBLE", "double"),
    "numeric": ("DECIMAL", "decimal"),
    "date": ("DATE", "date"),
    "time": ("TIME", "time"),
    "timestamp": ("TIMESTAMP", "timestamp"),
    "timestamptz": ("TIMESTAMPTZ", "timestamp with time zone"),
    "interval": ("INTERVAL", "interval"),
    "uuid": ("UUID", "uuid"),
    "bytea": ("BLOB", "blob"),
}
# What comes as other than text, by type number: bool, int8, int2, int4, float8 and int4[].
_ARROW_TYPES = {16: pa.bool_(), 20: pa.int64(), 21: pa.int16(), 23: pa.int32(), 701: pa.float64()}
_INTEGER_ARRAY = 1007
_NATIVE_TYPES = {
    pa.int16(): "smallint",
    pa.int32(): "integer",
    pa.int64(): "bigint",
    pa.float64(): "double precision",
    pa.bool_(): "boolean",
}
# All but the last fix how values are spelled. JIT compilation takes longer than most of our steps.
_SETTINGS = {
    "client_encoding": "UTF8",
    "bytea_output": "hex",
    "extra_float_digits": "3",
    "IntervalStyle": "postgres",
    "DateStyle": "ISO",
    "jit": "off",
}
_LEAST_WORK_MEMORY = "64MB"
_MEMORY_SHARES = 8


class Postgres(Engine):
    errors = (psycopg.Error,)

    def __init__(
        self, connection: psycopg.Connection[Any], memory_limit: str | None, *, is_lent: bool
    ) -> None:
        if connection.closed:
            raise InputError("The connection is closed.")
        if connection.info.transaction_status == TransactionStatus.INERROR:
            raise InputError("The connection is in a failed transaction. Roll it back first.")
        self.connection = connection
        self.is_lent = is_lent
        self.renderer = POSTGRES.for_lent_connection() if is_lent else POSTGRES
        self._memory_limit = memory_limit

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        with self._cursor() as cursor:
            cursor.execute(sql.encode(), prepare=False)
            return cursor.fetchall() if cursor.description else []

    def table(self, select: str) -> pa.Table:
        with self.batches(select) as batches:
            return pa.Table.from_batches(list(batches))

    def batches(self, select: str) -> "closing[Any]":
        return closing(self._batches(select))

    def columns(self, select: str) -> list[Column]:
        names, types, sizes = zip(*self._described(select), strict=True)
        values: dict[str, Value] = {"types": types, "sizes": sizes, "columns": len(names)}
        facts = self.rows(POSTGRES.select(step("sources/types", values)))
        return [_column(name, *row) for name, row in zip(names, facts, strict=True)]

    def store(self, name: str, select: str) -> int:
        with self._cursor() as cursor:
            rows = cursor.execute(self.storing(name, select).encode(), prepare=False).rowcount
        # Nothing else ever gathers statistics on a temporary table.
        self.rows(f"ANALYZE pg_temp.{name}")
        return rows

    def drop(self, name: str) -> None:
        self.rows(f"DROP TABLE pg_temp.{name}")

    def plan(self, select: str) -> str:
        return "\n".join(line for (line,) in self.rows(f"EXPLAIN VERBOSE {select}"))

    def try_plan(self, select: str) -> str:
        with self.connection.transaction():
            return self.plan(select)

    def load(self, table: str, csv_file: IO[bytes]) -> None:
        sql = f"COPY {table} FROM STDIN (FORMAT csv)"
        with self._cursor() as cursor, cursor.copy(sql.encode()) as copy:
            while chunk := csv_file.read(_BATCH_BYTES):
                copy.write(chunk)

    def register(self, name: str, table: pa.Table) -> None:
        columns = ", ".join(
            f"{POSTGRES.value(Name(field.name))} {native_type(field.type)}"
            for field in table.schema
        )
        self.rows(f"DROP TABLE IF EXISTS pg_temp.{name}; CREATE TEMP TABLE {name} ({columns})")
        cells = pa.table([_as_cells(column) for column in table.columns], table.column_names)
        text = io.BytesIO()
        csv.write_csv(cells, text, csv.WriteOptions(include_header=False))
        text.seek(0)
        self.load(name, text)
        self.rows(f"ANALYZE pg_temp.{name}")

    @contextmanager
    def transaction(self, *, commit: bool) -> Iterator[None]:
        """Inside the lender's transaction, psycopg makes this a savepoint."""
        is_ours = self.connection.info.transaction_status == TransactionStatus.IDLE
        with self.connection.transaction(force_rollback=not commit):
            if is_ours:
                self.rows("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            current = ", ".join(f"current_setting('{name}')" for name in _SETTINGS)
            lenders = dict(zip(_SETTINGS, self.rows(f"SELECT {current}")[0], strict=True))
            facts = self.rows(
                POSTGRES.select(step("sources/session", {"least": _LEAST_WORK_MEMORY}))
            )
            ((self.has_snapshot, self.why_no_scratch, own_memory, enough_memory),) = facts
            try:
                self._set(_SETTINGS | {"work_mem": self._share_of_limit() or enough_memory})
            except psycopg.DataError:
                message = f"--memory-limit takes a size such as 2GB, not {self._memory_limit!r}."
                raise InputError(message) from None
            yield
            # A savepoint that is released would leave them to the rest of the lender's transaction.
            self._set(lenders | {"work_mem": own_memory})

    def interrupt(self) -> None:
        with suppress(psycopg.Error):
            self.connection.cancel_safe(timeout=1)

    def reason(self, error: Exception) -> str:
        if self.connection.broken:
            return f"The connection to PostgreSQL was lost: {_first_line(error)}"
        diagnosis = getattr(error, "diag", None)
        parts = diagnosis and [diagnosis.message_primary, diagnosis.message_hint]
        return " ".join(filter(None, parts or [])) or _first_line(error)

    def is_outage(self, error: Exception) -> bool:
        return isinstance(error, psycopg.OperationalError) or self.connection.broken

    def is_denial(self, error: Exception) -> bool:
        denials = (psycopg.errors.InsufficientPrivilege, psycopg.errors.ReadOnlySqlTransaction)
        return isinstance(error, (*denials, psycopg.errors.DependentObjectsStillExist))

    def _cursor(self) -> psycopg.Cursor[Any]:
        return psycopg.Cursor(self.connection, row_factory=tuple_row)

    def _share_of_limit(self) -> str | None:
        """work_mem applies to each sort and hash, in each worker, so they share the limit."""
        if self._memory_limit is None:
            return None
        ((size,),) = self.rows(
            POSTGRES.statement("SELECT pg_size_bytes({s})", s=self._memory_limit)
        )
        return f"{max(size // _MEMORY_SHARES // 1024, 64)}kB"

    def _set(self, settings: dict[str, str]) -> None:
        """For this transaction only."""
        calls = (
            f"set_config('{name}', {POSTGRES.value(to)}, true)" for name, to in settings.items()
        )
        self.rows(f"SELECT {', '.join(calls)}")

    def _described(self, select: str) -> list[tuple[str, int, int]]:
        """Each column's name, type number and type modifier."""
        with self._cursor() as cursor:
            # A binary result takes the protocol that refuses a second statement.
            sql = f"SELECT * FROM ({select}) AS described LIMIT 0"
            result = cursor.execute(sql.encode(), prepare=False, binary=True).pgresult
            assert result is not None
            return [
                ((result.fname(at) or b"").decode(), result.ftype(at), result.fmod(at))
                for at in range(result.nfields)
            ]

    def _batches(self, select: str) -> Iterator[pa.RecordBatch]:
        """psycopg has no Arrow fetch, so the rows come as CSV for Arrow to parse."""
        types = {name: number for name, number, _ in self._described(select)}
        sql = f"COPY ({select}) TO STDOUT (FORMAT csv)"
        with self._cursor() as cursor, cursor.copy(sql.encode()) as copy:
            text = bytearray()
            for row in copy:
                text += row
                if len(text) >= _BATCH_BYTES:
                    yield _parsed(text, types)
                    text = bytearray()
            yield _parsed(text, types)


@contextmanager
def connected(address: str, memory_limit: str | None) -> Iterator[Postgres]:
    # libpq would take a part of such a password for the host or the database, and then show it.
    is_unescaped = re.match(r"\w+://[^?]*[@/][^?]*@", address)
    try:
        given = conninfo_to_dict("?" if is_unescaped else address)
    except psycopg.Error:
        raise InputError(
            "The PostgreSQL address cannot be read. It looks like postgresql://user@host:5432/"
            "database, and special characters in a password are percent-encoded, as in %40 for @."
        ) from None
    defaults: dict[str, Any] = {"fallback_application_name": "fpm-sql"}
    if "connect_timeout" not in given and "PGCONNECT_TIMEOUT" not in os.environ:
        defaults["connect_timeout"] = _CONNECT_SECONDS
    try:
        connection = psycopg.connect(address, autocommit=True, **defaults)
    except psycopg.Error as error:
        raise InputError(f"Cannot connect to PostgreSQL: {_first_line(error)}") from None
    with closing(connection):
        yield Postgres(connection, memory_limit, is_lent=False)


def native_type(arrow_type: pa.DataType) -> str:
    if pa.types.is_list(arrow_type):
        return f"{native_type(arrow_type.value_type)}[]"
    return _NATIVE_TYPES.get(arrow_type, "text")


def _as_cells(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if not pa.types.is_list(column.type):
        return column
    members = pc.binary_join(column.cast(pa.list_(pa.string())), ",")
    return pc.binary_join_element_wise("{", members, "}", "")


def _parsed(text: bytearray, types: dict[str, int]) -> pa.RecordBatch:
    schema = pa.schema(
        {name: _ARROW_TYPES.get(type_, pa.string()) for name, type_ in types.items()}
    )
    table = pa.Table.from_batches([], schema)
    if text:
        table = csv.read_csv(
            pa.py_buffer(text),
            csv.ReadOptions(column_names=list(types), block_size=len(text) + 1),
            csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
            csv.ConvertOptions(
                column_types=schema,
                null_values=[""],
                true_values=["t"],
                false_values=["f"],
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
            ),
        )
    columns = {}
    for name, type_number in types.items():
        column = table[name].chunk(0) if text else pa.nulls(0, schema.field(name).type)
        if type_number == _INTEGER_ARRAY:
            column = _integer_lists(column)
        columns[name] = column
    return pa.record_batch(columns)


def _integer_lists(cells: pa.Array) -> pa.Array:
    texts = pc.ascii_trim(cells, "{}")
    lists = pc.split_pattern(pc.if_else(pc.equal(texts, ""), None, texts), ",")
    return pa.ListArray.from_arrays(lists.offsets, lists.values.cast(pa.int32()))


def _column(name: str, base: str, native: str, is_array: bool, labels: list[str] | None) -> Column:
    local, kind = _TYPES.get(base, ("VARCHAR", "varchar"))
    if labels:
        local, kind = f"ENUM({', '.join(map(DUCKDB.value, labels))})", "enum"
    column = Column(name, local, kind, native)
    return Column(name, f"{local}[]", "list", f"{native}[]", column) if is_array else column


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].removeprefix("connection failed: ")
