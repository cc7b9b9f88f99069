"""Take out of a query what a run does not need, so that the SQL that users read stays plain."""

from sqlglot import exp

_GROUP = "grp"


def without_groups(tree: exp.Expr) -> exp.Expr:
    """Drop the group from each list of columns, and each condition that two groups are equal."""
    for column in [c for c in tree.find_all(exp.Column) if c.name == _GROUP]:
        parent = column.parent
        if isinstance(parent, exp.EQ):
            if column is parent.this:
                drop_condition(parent)
        else:
            spread(parent if isinstance(parent, exp.Ordered) else column, [])
    return tree


def spread(spot: exp.Expr, members: list[exp.Expr]) -> None:
    """Put any number of members in one place of a list. A clause that is left empty goes."""
    clause = spot.parent
    spot.replace(members)
    if isinstance(clause, exp.Order | exp.Group) and not clause.expressions:
        clause.pop()


def drop_condition(condition: exp.Expr) -> None:
    parent = condition.parent
    if isinstance(parent, exp.And):
        parent.replace(parent.right if condition is parent.left else parent.left)
    elif isinstance(parent, exp.Where):
        parent.pop()
    elif isinstance(parent, exp.Join) and not (parent.side or parent.kind):
        condition.pop()
        parent.set("kind", "CROSS")
    else:
        condition.replace(exp.true())
