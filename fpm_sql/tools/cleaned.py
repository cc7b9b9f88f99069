"""The (basket, item) rows that would be mined."""

from fpm_sql import mining
from fpm_sql.coding import Search, code
from fpm_sql.options import BasketOptions
from fpm_sql.results.contents import Contents
from fpm_sql.results.result import Result, arranged
from fpm_sql.results.shape import Shape
from fpm_sql.sources.opening import Source
from fpm_sql.steps import step

_SHAPE = Shape(
    "row", ("basket", "item"), (("basket", True), ("item", True)), single_items=("item",)
)


def baskets(source: Source, options: BasketOptions) -> Result:
    shape = _SHAPE.sorted_by(options.sort)

    def work(job: mining.Job) -> Contents:
        executor, coding = job.executor, code(job.lines.step, Search())
        rows = job.rows_of(step("sources/cleaned", lines=coding.lines, items=coding.items))
        items = coding.fetch_dictionary(executor)
        return job.contents(rows, items, shape, job.facts(executor.fetch_row(coding.totals)))

    return arranged(mining.on_source(source, options, work), source, options, options)
