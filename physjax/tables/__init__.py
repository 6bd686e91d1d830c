"""Tables of numbers as instruments and spreadsheets save them, read in a law's names and units."""

from physjax.tables.for_laws import Measurement, ParameterTable, read_measurement, read_parameters
from physjax.tables.table import Table, read_table

__all__ = ["Measurement", "ParameterTable", "Table", "read_measurement", "read_parameters", "read_table"]
