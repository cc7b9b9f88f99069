"""Apriori (Agrawal and Srikant, 1994): the plain level-wise search."""

from fpm_sql.coding import Search, code
from fpm_sql.miners.levelwise import Plan
from fpm_sql.steps import Step


def plan(lines: Step, search: Search, groups: Step | None = None) -> Plan:
    return Plan(code(lines, search, groups))
