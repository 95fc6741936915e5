"""Cases and all that is in them. Change any of it only inside `changes.changing`."""

from webapp.incidents.models.cases import Case, File
from webapp.incidents.models.jobs import Job
from webapp.incidents.models.runs import Run, Step

__all__ = ["Case", "File", "Job", "Run", "Step"]
