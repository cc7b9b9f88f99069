"""Mining as SQL that needs no Python. The script, the single query and the macros build on this."""

from fpm_sql.miners import levelwise
from fpm_sql.miners.levelwise import Level, Plan
from fpm_sql.steps import Name, Step, Value, step


def level_2(plan: Plan) -> Step:
    pairs = plan.pairs
    return _packed(pairs).named("level_2").stored()


def next_level(plan: Plan, level: Value, **reads: Step) -> Step:
    """The level after the one that stands in `level`, as one statement."""
    previous = step("standalone/previous", {"level": level}, **reads)
    parent_covers = step("standalone/parent_covers", {"level": level}, **reads)
    return _packed(plan.level_after(Level(previous, parent_covers)))


def found_by_recursion(plan: Plan) -> Step:
    values = {
        "next_level": next_level(plan, Name("before"), before=step("standalone/level_before"))
    }
    return levelwise.found([plan.singles, step("standalone/levels", values, level_2=level_2(plan))])


def _packed(level: Level) -> Step:
    return step("standalone/level", frequent=level.frequent, covers=level.parent_covers)
