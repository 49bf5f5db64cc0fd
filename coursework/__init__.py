"""What the notebooks share. Importing it loads no deep-learning framework."""

from coursework.checks import check, check_close, finding
from coursework.output import Progress, say, table
from coursework.results import report
from coursework.settings import pick, seed

__all__ = ["Progress", "check", "check_close", "finding", "pick", "report", "say", "seed", "table"]
