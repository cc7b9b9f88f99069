"""Get a text file ready for DuckDB, which reads only UTF-8 with one kind of line end."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from fpm_sql.errors import InputError

_CHUNK = 1 << 22
_BLANK_LINE = re.compile(r"\n[ \t]+(?=\n|$)")
_GZIP = b"\x1f\x8b"


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """The file's bytes, unzipped if need be."""
    try:
        with path.open("rb") as file:
            yield gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == _GZIP else file  # type: ignore[misc]
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path} cannot be read: {reason}.") from None


def ending(name: str) -> str:
    return Path(name.lower().removesuffix(".gz")).suffix


def head(path: Path, size: int = 1 << 16) -> bytes:
    with opened(path) as file:
        return file.read(size)


def declared_encoding(start: bytes) -> str:
    return "utf-16" if start[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8-sig"


def is_plain_utf8(path: Path, encoding: str | None) -> bool:
    return encoding is None and declared_encoding(head(path, 2)) != "utf-16"


def copy_as_utf8(
    path: Path, name: str, copy: Path, encoding: str | None, checkpoint: Callable[[], None]
) -> None:
    """Line ends become LF, and a line of blanks becomes empty. Every line keeps its number."""
    encoding = encoding or declared_encoding(head(path, 2))
    with opened(path) as file, copy.open("w", encoding="utf-8", newline="") as out:
        try:
            # An undecodable byte becomes a surrogate, which then cannot be written.
            text = io.TextIOWrapper(file, encoding, "surrogateescape")
        except LookupError:
            raise InputError(f"--encoding: there is no encoding {encoding!r}.") from None
        lines_done = 0
        try:
            while chunk := text.read(_CHUNK) + text.readline():
                checkpoint()
                chunk = _BLANK_LINE.sub("\n", "\n" + chunk.removeprefix("\ufeff"))[1:]
                if not lines_done and "\0" in chunk[:4]:
                    raise UnicodeEncodeError(encoding, chunk, 0, 1, "UTF-16 with no mark")
                out.write(chunk)
                lines_done += chunk.count("\n")
        except UnicodeError as error:
            before = error.object[: error.start] if isinstance(error, UnicodeEncodeError) else ""
            line = lines_done + before.count("\n") + 1
            raise InputError(
                f"Line {line:,} of {name} is not {encoding.removesuffix('-sig').upper()} text. "
                "Name the file's encoding with --encoding, such as cp1252."
            ) from None


def is_zipped(path: Path) -> bool:
    with opened(path) as file:
        return isinstance(file, gzip.GzipFile)
