"""CSV and Parquet files of order lines, which DuckDB reads in place."""

import csv
import glob
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from fpm_sql.errors import InputError
from fpm_sql.options import SourceOptions
from fpm_sql.sources.relation import Relation
from fpm_sql.steps import Name, Snippet, Value, step

_TEXT_ENDINGS = (".csv", ".tsv", ".txt")
_DELIMITERS = ",\t;|"
_BLANKS = " \t\u00a0"
_MOST_TITLE_ROWS = 20


class Header(NamedTuple):
    names: list[str]
    delimiter: str
    rows_above: int


def is_data_file(path: Path) -> bool:
    return path.suffix.lower() in (*_TEXT_ENDINGS, ".parquet")


def relation(path: Path, options: SourceOptions) -> Relation:
    # DuckDB reads every path as a glob, and this one is a file that exists.
    literal_path = glob.escape(str(path))
    if path.suffix.lower() == ".parquet":
        reader = Snippet("read_parquet($path, hive_partitioning = FALSE)", path=literal_path)
        return Relation(reader, path.name)
    header = _header(path, [*options.basket, *filter(None, [options.item])])
    columns = tuple(Snippet("$name := 'TEXT'", name=Name(name)) for name in header.names)
    values: dict[str, Value] = {
        "path": literal_path,
        "columns": Snippet("struct_pack($columns)", columns=columns),
        "delimiter": header.delimiter,
        "skip": header.rows_above,
        "blanks": _BLANKS,
    }
    return Relation(step("sources/csv", values), path.name, is_all_text=True)


def _header(path: Path, wanted: list[str]) -> Header:
    """The first row that names the most of the wanted columns; failing that, the widest."""
    candidates = [
        Header([cell.strip(_BLANKS) for cell in row], delimiter, above)
        for delimiter in _DELIMITERS
        for above, row in enumerate(_first_rows(path, delimiter))
        if any(cell.strip() for cell in row)
    ]
    if not candidates:
        raise InputError(f"{path} is empty. It needs a header that names its columns.")

    def merit(header: Header) -> tuple[int, int, int]:
        names = {name.lower() for name in header.names}
        named = sum(name.lower() in names for name in wanted)
        return named, 0 if named else min(len(names - {""}), 2), -header.rows_above

    header = max(candidates, key=merit)
    return header._replace(names=_distinct(header.names, wanted, path))


def _first_rows(path: Path, delimiter: str) -> list[list[str]]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            return list(islice(csv.reader(file, delimiter=delimiter), _MOST_TITLE_ROWS))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as CSV in UTF-8.") from None
    except csv.Error as error:
        raise InputError(f"{path} cannot be read as CSV: {error}.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}.") from None


def _distinct(names: list[str], wanted: list[str], path: Path) -> list[str]:
    """Give a name of its own to each column that has none, or an earlier column's."""
    lowered = [name.lower() for name in names]
    for name in wanted:
        if lowered.count(name.lower()) > 1:
            raise InputError(f"{path} has several columns named {name!r}. Rename all but one.")
    return [
        name if name and lowered.index(name.lower()) == at else f"{name or 'column'} #{at + 1}"
        for at, name in enumerate(names)
    ]
