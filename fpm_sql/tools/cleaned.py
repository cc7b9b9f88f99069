"""The (basket, item) rows that would be mined."""

from fpm_sql.coding import Search, code, of_holders
from fpm_sql.mining.job import Job, on_source, shaped
from fpm_sql.options.commands import BasketOptions
from fpm_sql.results.contents import Contents
from fpm_sql.results.result import Result
from fpm_sql.results.shape import Codes, Shape
from fpm_sql.sources.opening import Source
from fpm_sql.steps import step

_SHAPE = Shape(
    "row",
    ("basket", "item"),
    order=(("basket", True), ("item", True)),
    coded={"item": Codes("item", is_list=False)},
)


def baskets(source: Source, options: BasketOptions) -> Result:
    def work(job: Job) -> Contents:
        shape, lines = shaped(_SHAPE, job.lines, options.sort), job.lines.step
        if job.constraints.required.texts:
            lines = of_holders(lines, job.constraints.required).stored()
        coding = code(lines, Search())
        rows = job.rows_of(step("sources/cleaned", lines=lines, items=coding.items))
        if options.containing and not len(rows):
            job.notes.append("No basket has all the items of --containing.")
        return job.contents(rows, coding, job.coded(coding), shape)

    return Result(on_source(source, options, work), source, options)
