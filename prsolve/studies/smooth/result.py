"""What `smooth` returns."""

from functools import cached_property

from prsolve.core.files import PathLike
from prsolve.report.tables import Listing
from prsolve.studies.smooth import report
from prsolve.studies.smooth.analysis import Analysis


class SmoothedAnalysis(Analysis):
    """What `smooth` returns. Its lists of records load with `pandas.DataFrame`.

    Attributes
    ----------
    rows
        A record for each perturbation and search.
    summary
        The means for each size, amount of noise and search.
    tails
        How often a run took at least so many steps, beside the theory's bound.
    fits
        The exponents of power laws through the means.
    """

    KEYS = ("rows", "summary", "tails", "fits", "findings", "settings", "interrupted")

    @cached_property
    def findings(self) -> list[str]:
        """The answer in sentences."""
        return report.findings(self)

    def __repr__(self) -> str:
        return "\n".join([f"Smoothed analysis of {self.plan.name}, {len(self.rows)} runs", *self.findings])

    def listings(self) -> list[tuple[str, Listing]]:
        """A title and a table for each search, then the exponents."""
        return report.listings(self)

    def write_html(self, path: PathLike) -> None:
        """Write a page with the tables and charts."""
        from prsolve.studies.smooth.page import smooth_page

        smooth_page(self).write(path)
