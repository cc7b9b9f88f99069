"""Text with cells: tables under a header, and files with one basket a line."""

import csv
import glob
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from fpm_sql.errors import InputError
from fpm_sql.options.source import SourceOptions
from fpm_sql.sources import headers
from fpm_sql.sources.headers import BLANKS, FOLDS, KEY_NAME, Header
from fpm_sql.sources.text_files import ending
from fpm_sql.steps import Name, Snippet, Step, Value, step

_DELIMITERS = ",\t;|"
_SAMPLE_ROWS = 200


class TextFile(NamedTuple):
    path: Path
    name: str


def has_a_basket_a_line(file: TextFile) -> bool:
    """Whether the file is numbers between blanks, or so ragged that it cannot be a table."""
    delimiter = _commonest_delimiter(file)
    rows = [row for row in _first_rows(file, delimiter) if any(row)]
    if delimiter == " ":
        return _is_numbers(rows)
    widths = Counter(map(len, rows[1:]))
    is_ragged = len(widths) > 2 and widths.most_common(1)[0][1] < 0.7 * widths.total()
    return is_ragged and not any(map(KEY_NAME.fullmatch, map(FOLDS[-1], rows[0])))


def table(files: list[TextFile], options: SourceOptions) -> Value:
    """Files that have the same header are read together, and the others are matched by name."""
    wanted = headers.wanted_columns(options)
    alike: dict[tuple[tuple[str, ...], str, int], list[Path]] = {}
    for file in files:
        header, delimiter = _header(file, wanted)
        names = tuple(headers.distinct_names(header.names, wanted, file.name))
        first_names = next(iter(alike), (names,))[0]
        if set(map(FOLDS[-1], names)) != set(map(FOLDS[-1], first_names)):
            raise InputError(f"{file.name} does not have the columns of {files[0].name}.")
        spelled = {FOLDS[-1](name): name for name in first_names}
        names = names if not alike else tuple(spelled[FOLDS[-1](name)] for name in names)
        alike.setdefault((names, delimiter, header.rows_above), []).append(file.path)
    return union([_csv(paths, *form) for form, paths in alike.items()])


def baskets_by_line(files: list[TextFile], options: SourceOptions) -> Value:
    alike: dict[tuple[str, int, tuple[int, ...]], list[Path]] = {}
    for file in files:
        alike.setdefault(_line_form(file, options), []).append(file.path)
    return union([_lines(paths, *form) for form, paths in alike.items()])


def union(parts: list[Step]) -> Value:
    whole: Value = parts[0]
    for at, part in enumerate(parts[1:]):
        values = {"one": whole, "other": part.named(f"{part.name}_{at}")}
        whole = step("sources/union", values).named(f"union_{at}")
    return whole


def literal_paths(paths: list[Path]) -> Value:
    """DuckDB reads every path as a glob, and these are files that exist."""
    return Snippet("[$paths]", paths=tuple(glob.escape(str(path)) for path in paths))


def _csv(paths: list[Path], names: tuple[str, ...], delimiter: str, skip: int) -> Step:
    columns = tuple(Snippet("$name := 'TEXT'", name=Name(name)) for name in names)
    values: dict[str, Value] = {
        "paths": literal_paths(paths),
        "columns": Snippet("struct_pack($columns)", columns=columns),
        "delimiter": delimiter,
        "skip": skip,
        "blanks": BLANKS,
    }
    return step("sources/csv", values)


def _line_form(file: TextFile, options: SourceOptions) -> tuple[str, int, tuple[int, ...]]:
    """The delimiter, the rows above the first basket, and the places of the excluded cells."""
    excluded, places = options.exclude_column, []
    delimiter = options.item_separator or _sole_delimiter(file)
    skip = int([row[:1] for row in _first_rows(file, delimiter)[:1]] == [["sep="]])
    if excluded:
        header = headers.find_header(_first_rows(file, delimiter), excluded)
        names = list(map(FOLDS[-1], header.names)) if header else []
        for name in excluded:
            if header is None or FOLDS[-1](name) not in names:
                raise InputError(
                    f"--exclude-column: no cell at the top of {file.name} is {name!r}."
                )
            skip = header.rows_above + 1
            places.append(names.index(FOLDS[-1](name)) + 1)
    return delimiter, skip, tuple(places)


def _sole_delimiter(file: TextFile) -> str:
    """With no header to go by, a wrong delimiter would not show. So doubt is an error."""
    delimiter, split_rows = _commonest_delimiter(file), _split_rows(file)
    rivals = [d for d, rows in split_rows.items() if rows == split_rows.get(delimiter) != 0]
    rows = _first_rows(file, delimiter)
    may_be_names = delimiter == " " and ending(file.name) != ".dat" and not _is_numbers(rows)
    if len(rivals) > 1 or (may_be_names and any(len(row) > 1 for row in rows)):
        raise InputError(
            f"It is not clear what separates the items in {file.name}. "
            f"Give --item-separator, such as {delimiter!r}."
        )
    return delimiter


def _lines(paths: list[Path], delimiter: str, skip: int, places: tuple[int, ...]) -> Step:
    stop = "".join(f"\\x{{{ord(character):x}}}" for character in delimiter)
    values: dict[str, Value] = {
        "paths": literal_paths(paths),
        "skip": skip,
        "line": Snippet("replace(line, chr(9), ' ')" if delimiter == " " else "line"),
        "delimiter": delimiter,
        "cell": f'(?:^|{stop})( *"(?:[^"]|"")*" *|[^{stop}]*)',
        "excluded": places,
        "blanks": BLANKS,
    }
    return step("sources/basket_lines", values)


def _header(file: TextFile, wanted: list[str]) -> tuple[Header, str]:
    commonest = _commonest_delimiter(file)
    found = [
        (header, delimiter)
        for delimiter in sorted(_DELIMITERS, key=lambda delimiter: delimiter != commonest)
        if (header := headers.find_header(_first_rows(file, delimiter), wanted))
    ]
    if not found:
        raise InputError(f"{file.name} is empty. It needs a header that names its columns.")
    return max(found, key=lambda pair: pair[0].merit[0])


def _commonest_delimiter(file: TextFile) -> str:
    """The one that splits the most rows. Where none splits any, a CSV has one cell a row."""
    split_rows, suffix = _split_rows(file), ending(file.name)
    commonest = max(split_rows, key=lambda delimiter: split_rows[delimiter])
    is_spaced = not split_rows[commonest] or (suffix == ".dat" and commonest == "\t")
    return " " if is_spaced and suffix not in (".csv", ".tsv") else commonest


def _split_rows(file: TextFile) -> dict[str, int]:
    return {d: sum(len(row) > 1 for row in _first_rows(file, d)) for d in _DELIMITERS}


def _is_numbers(rows: list[list[str]]) -> bool:
    return "".join(map("".join, rows)).isdigit()


def _first_rows(file: TextFile, delimiter: str) -> list[list[str]]:
    with file.path.open(encoding="utf-8-sig", errors="replace", newline="") as text:
        lines = [line[:100_000] for line in islice(text, _SAMPLE_ROWS)]
    if len(delimiter) > 1:
        return [line.rstrip("\n").split(delimiter) for line in lines]
    try:
        return list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"{file.name} cannot be read as CSV: {error}.") from None
