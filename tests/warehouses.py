"""One face on PostgreSQL and Spark, so that one suite runs on both."""

import pyarrow as pa
from ways import COLUMNS, load

from fpm_sql import Baskets


class Warehouse:
    def __init__(self, source):
        self.source = source

    def mine(self, way, what="itemsets", source=COLUMNS, **options):
        baskets = Baskets(self.source, **source)
        form, _, algorithm = way.partition(" ")
        if not algorithm:
            return getattr(baskets, what)(algorithm=way, **options).to_arrow()
        options |= {"rules": what == "rules", "single_query": form == "query"}
        return self.script(baskets.sql(algorithm=algorithm, **options))

    def load(self, baskets):
        return self.copy(load(baskets), "lines")

    def script(self, sql):
        *setup, last = sql.strip().removesuffix(";").split(";\n")
        for statement in setup:
            self.sql(statement)
        return pa.Table.from_pylist(self.sql(last))


class Postgres(Warehouse):
    dialect = "postgres"

    def sql(self, statement):
        from psycopg.rows import dict_row

        cursor = self.source.cursor(row_factory=dict_row).execute(statement.encode())
        return cursor.fetchall() if cursor.description else []

    def copy(self, connection, table):
        rows = connection.table(table)
        columns = ", ".join(f"{n} {t}" for n, t in zip(rows.columns, rows.types, strict=True))
        self.sql(f"DROP TABLE IF EXISTS {table}; CREATE TABLE {table} ({columns})")
        with self.source.cursor().copy(f"COPY {table} FROM STDIN") as copy:
            for row in rows.fetchall():
                copy.write_row(row)
        return self

    def objects(self):
        ours = "SELECT relname FROM pg_class WHERE relkind IN ('r', 'v') AND oid >= 16384"
        return sorted(row["relname"] for row in self.sql(ours))


class Spark(Warehouse):
    dialect = "spark"

    def sql(self, statement):
        return [row.asDict() for row in self.source.sql(statement).collect()]

    def copy(self, connection, table):
        rows = connection.table(table).to_arrow_table()
        self.source.createDataFrame(rows).coalesce(2).createOrReplaceTempView(table)
        return self

    def objects(self):
        return sorted(row["tableName"] for row in self.sql("SHOW TABLES"))

    def clear(self):
        for row in self.sql("SHOW VIEWS"):
            self.sql(f"DROP VIEW `{row['viewName'].replace('`', '``')}`")
        for name in self.objects():
            self.sql(f"DROP TABLE `{name}`")
