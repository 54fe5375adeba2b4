"""The options of the SQL export, which can be listed without importing sqlglot."""

from marshmallow import Schema, fields, validate

from dss.plugin.exporters import option

DIALECTS = ("standard", "postgresql", "sqlite", "duckdb", "spark", "mysql")


class SqlOptions(Schema):
    dialect = option(fields.String, "standard", ", ".join(DIALECTS), validate.OneOf(DIALECTS))
    table = option(fields.String, None, "a table or alias to put before each column", validate.Length(min=1))
