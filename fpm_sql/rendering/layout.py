"""Fold formatted SQL, which comes with one term a line, into lines that fill the page."""

from dataclasses import dataclass, field

_WIDTH = 100
_CLOSERS = (")", "]", "}", "END")


@dataclass
class _Block:
    """A line, the deeper lines under it, and the line that closes it if there is one."""

    head: str
    body: list["_Block"] = field(default_factory=list)
    closer: "_Block | None" = None


def folded(sql: str) -> str:
    """No string or name in `sql` may hold a line break."""
    return "\n".join(_lines(_blocks(sql.split("\n")[::-1], 0)))


def _blocks(unread: list[str], depth: int) -> list[_Block]:
    blocks = []
    while unread and _indent(unread[-1]) >= depth:
        blocks.append(_block(unread))
    return blocks


def _block(unread: list[str]) -> _Block:
    block = _Block(unread.pop())
    depth = _indent(block.head)
    block.body = _blocks(unread, depth + 1)
    if block.body and unread and unread[-1].startswith(_CLOSERS, depth):
        block.closer = _block(unread)
    return block


def _lines(blocks: list[_Block]) -> list[str]:
    lines: list[str] = []
    is_open_list = False
    for block in blocks:
        own = _block_lines(block)
        is_short_select = own[0].lstrip().startswith("FROM") and _is_short_select(lines[-1:])
        if (
            (is_open_list or is_short_select)
            and len(own) == 1
            and (line := _one_line([lines[-1], *own]))
        ):
            lines[-1] = line
        else:
            lines += own
        # Plain names share a line; an expression with a name of its own does not.
        is_open_list = len(own) == 1 and own[0].endswith(",") and " AS " not in own[0]
    return lines


def _is_short_select(lines: list[str]) -> bool:
    return any(line.lstrip().startswith("SELECT ") and len(line.split()) <= 3 for line in lines)


def _block_lines(block: _Block) -> list[str]:
    opening = [block.head, *_lines(block.body)]
    closing = _block_lines(block.closer) if block.closer else []
    if line := _one_line(opening + closing[:1]):
        return [line, *closing[1:]]
    return opening + closing


def _one_line(lines: list[str]) -> str | None:
    line = lines[0]
    for more in (later.lstrip(" ") for later in lines[1:]):
        if "/*" in more or "--" in line:
            return None
        line += more if line.endswith(("(", "[")) or more.startswith((")", "]")) else f" {more}"
    return line if len(line) <= _WIDTH or len(lines) == 1 else None


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))
