"""Turn steps into SQL text. Tables and values are bound on sqlglot's tree, never in a string."""

import secrets
from collections.abc import Mapping
from functools import cache

import sqlglot
from sqlglot import exp

from fpm_sql.layout import folded
from fpm_sql.steps import Name, Snippet, Step, Value, Verbatim, read

SCRATCH_PREFIX = "_fpm_"
_DIALECT = "duckdb"
_MOST_REMEMBERED = 1024
# Stands for a line break in users' text until the layout is done, which would otherwise move it.
_LINE_BREAK = f"<{secrets.token_hex(8)}>"
_remembered: dict[str, str] = {}


def select(step: Step, prefix: str = SCRATCH_PREFIX) -> str:
    """The SELECT of one step. It reads stored steps from their scratch tables."""
    key = prefix + "".join(_signature(part) for part in step.statement())
    if (sql := _remembered.get(key)) is None:
        if len(_remembered) >= _MOST_REMEMBERED:
            _remembered.clear()
        sql = _remembered[key] = _text(_query(step, prefix, _inlined(step)))
    return sql


def single_query(step: Step) -> str:
    """One SELECT for a whole graph, in which the stored steps are materialised CTEs."""
    graph = step.graph()
    stored = [part for part in graph[:-1] if part.is_stored]
    shared = {inner.name for part in [*stored, step] for inner in _inlined(part)}
    ctes = [part for part in graph[:-1] if part.is_stored or part.name in shared]
    return _text(_query(step, SCRATCH_PREFIX, ctes))


def value(given: Value) -> str:
    """One value as SQL."""
    return _text(_node(given, SCRATCH_PREFIX))


def statement(template: str, **values: Value) -> str:
    """Fill the `{names}` of a statement that is not a query, such as ATTACH or COPY."""
    return template.format_map({name: value(given) for name, given in values.items()})


def with_numeric_comparisons(condition: str) -> str:
    """Cast each column that a condition sets against a number, for tables that are all text."""
    try:
        tree = sqlglot.parse_one(condition, dialect=_DIALECT)
    except sqlglot.errors.SqlglotError:
        return condition
    arithmetic = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Mod, exp.Neg, exp.Abs)
    numeric = [
        column
        for column in tree.find_all(exp.Column)
        if isinstance(column.parent, arithmetic)
        or (
            isinstance(column.parent, exp.Predicate)
            and any(operand.is_number for operand in column.parent.iter_expressions())
        )
    ]
    for column in numeric:
        column.replace(exp.cast(column.copy(), "DOUBLE"))
    return tree.sql(_DIALECT) if numeric else condition


def _signature(step: Step) -> str:
    reads = {role: earlier.name for role, earlier in step.reads.items()}
    values = {key: v.name if isinstance(v, Step) else v for key, v in step.values.items()}
    return repr((step.file, step.name, step.is_stored, reads, values))


def _inlined(step: Step) -> list[Step]:
    """The steps that stand as CTEs in front of this one, each after those that it reads."""
    found: dict[str, Step] = {}
    for earlier in step.reads.values():
        if earlier.file and not earlier.is_stored:
            found |= {part.name: part for part in [*_inlined(earlier), earlier]}
    return list(found.values())


def _query(step: Step, prefix: str, ctes: list[Step]) -> exp.Expr:
    query = _body(step, prefix)
    if not ctes:
        return query
    clause = query.args.get("with_") or exp.With(expressions=[])
    clause.set("expressions", [*(_cte(part, prefix) for part in ctes), *clause.expressions])
    query.set("with_", clause)
    return query


def _cte(step: Step, prefix: str) -> exp.CTE:
    body = _body(step, prefix)
    alias = exp.TableAlias(this=exp.to_identifier(prefix + step.name))
    # A comment on the query itself would be printed after its own WITH clause.
    (body.args.get("with_") or body).comments = [f" {line} " for line in step.description]
    return exp.CTE(this=body, alias=alias, materialized=step.is_stored or None)


def _body(step: Step, prefix: str) -> exp.Expr:
    assert step.file is not None
    tree = _bound(_parsed(read(step.file)).copy(), step.values, prefix)
    for table in list(tree.find_all(exp.Table)):
        if isinstance(table.this, exp.Identifier) and table.name in step.reads:
            table.set("alias", table.args.get("alias") or exp.TableAlias(this=table.this.copy()))
            table.set("this", exp.to_identifier(prefix + step.reads[table.name].name))
    return tree


def _bound(tree: exp.Expr, values: Mapping[str, Value], prefix: str) -> exp.Expr:
    for placeholder in list(tree.find_all(exp.Placeholder)):
        given = values[placeholder.name]
        if isinstance(given, tuple):
            listing = placeholder.parent
            assert listing is not None
            # In ORDER BY the placeholder is wrapped, and its values bring their own direction.
            spot = listing if isinstance(listing, exp.Ordered) else placeholder
            clause = spot.parent
            spot.replace([_node(member, prefix) for member in given])
            if isinstance(clause, exp.Order) and not given:
                clause.pop()
        else:
            placeholder.replace(_node(given, prefix))
    return tree


def _node(given: Value, prefix: str) -> exp.Expr:
    match given:
        case Name():
            parts = [exp.to_identifier(_shielded(part), quoted=True) for part in given.parts]
            return parts[0] if len(parts) == 1 else exp.Dot.build(parts)
        case Verbatim():
            return exp.Var(this=_shielded(given.sql))
        case str():
            return exp.Literal.string(_shielded(given))
        case Snippet():
            return _bound(_parsed(given.template).copy(), given.values, prefix)
        case Step():
            return exp.Subquery(this=_query(given, prefix, _inlined(given)))
        case float():
            # With an exponent it is read as a DOUBLE, not as a DECIMAL that rounds another way.
            return exp.Literal.number(repr(given) if "e" in repr(given) else f"{given!r}e0")
        case _:
            return exp.convert(given)


@cache
def _parsed(sql: str) -> exp.Expr:
    body = sql.partition("\n\n")[2] if sql.startswith("--") else sql
    if body.endswith((" ASC", " DESC")):
        return sqlglot.parse_one(body, dialect=_DIALECT, into=exp.Ordered)
    return sqlglot.parse_one(body, dialect=_DIALECT)


def _text(tree: exp.Expr) -> str:
    sql = tree.sql(_DIALECT, pretty=True, copy=False, normalize_functions="lower")
    return folded(sql).replace(_LINE_BREAK, "\n")


def _shielded(text: str) -> str:
    return text.replace("\n", _LINE_BREAK)
