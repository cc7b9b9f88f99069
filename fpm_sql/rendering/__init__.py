"""Turn steps into SQL text for an engine. This is the one package that imports sqlglot."""

from fpm_sql.rendering.binding import SCRATCH_PREFIX, Renderer
from fpm_sql.rendering.users_sql import enclosed, quoted_texts, with_numeric_comparisons

DUCKDB, POSTGRES, SPARK = Renderer("duckdb"), Renderer("postgres"), Renderer("spark")
RENDERERS = {renderer.dialect: renderer for renderer in (DUCKDB, POSTGRES, SPARK)}

__all__ = [
    "DUCKDB",
    "POSTGRES",
    "RENDERERS",
    "SCRATCH_PREFIX",
    "SPARK",
    "Renderer",
    "enclosed",
    "quoted_texts",
    "with_numeric_comparisons",
]
