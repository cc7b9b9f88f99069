"""Turn steps into SQL text for an engine. This is the one package that imports sqlglot."""

from fpm_sql.rendering.binding import SCRATCH_PREFIX, Renderer
from fpm_sql.rendering.users_sql import enclosed, quoted_texts, with_numeric_comparisons

DUCKDB, POSTGRES, SPARK = Renderer("duckdb"), Renderer("postgres"), Renderer("spark")
RENDERERS = {renderer.dialect: renderer for renderer in (DUCKDB, POSTGRES, SPARK)}
# Spark ends a recursive query at a million rows or a hundred levels, unless these are -1.
RECURSION_LIMITS = ("spark.sql.cteRecursionRowLimit", "spark.sql.cteRecursionLevelLimit")

__all__ = [
    "DUCKDB",
    "POSTGRES",
    "RECURSION_LIMITS",
    "RENDERERS",
    "SCRATCH_PREFIX",
    "SPARK",
    "Renderer",
    "enclosed",
    "quoted_texts",
    "with_numeric_comparisons",
]
