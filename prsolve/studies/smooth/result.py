"""What `smooth` returns."""

from functools import cached_property

from prsolve.core.files import PathLike
from prsolve.core.result import Keyed
from prsolve.report.tables import Listing, write_records
from prsolve.studies.smooth import report
from prsolve.studies.smooth.analysis import Analysis


class SmoothedAnalysis(Analysis, Keyed):
    """`rows`, `summary`, `tails` and `fits` are lists of records, and load with `pandas.DataFrame`."""

    KEYS = ("rows", "summary", "tails", "fits", "findings", "settings", "interrupted")

    @cached_property
    def findings(self) -> list[str]:
        return report.findings(self)

    def __repr__(self) -> str:
        return "\n".join([f"Smoothed analysis of {self.plan.name}, {len(self.rows)} runs", *self.findings])

    def listings(self) -> list[tuple[str, Listing]]:
        """A title and a table for each search, then the exponents."""
        return report.listings(self)

    def write_csv(self, path: PathLike) -> None:
        write_records(path, self.columns, self.rows)

    def write_html(self, path: PathLike) -> None:
        from prsolve.studies.smooth.page import smooth_page

        smooth_page(self).write(path)
