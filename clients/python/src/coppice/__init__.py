"""A client for a Coppice service: tables in, models and predictions out."""

from typing import TYPE_CHECKING

from coppice.aliases import Alias
from coppice.client import Client
from coppice.datasets import Dataset
from coppice.errors import CoppiceError, CoppiceWarning, JobError, ServiceUnreachableError
from coppice.jobs import Job
from coppice.models import Model
from coppice.schedules import Schedule

__all__ = [
    "Alias",
    "Client",
    "CoppiceError",
    "CoppiceWarning",
    "Dataset",
    "Job",
    "JobError",
    "Model",
    "Schedule",
    "ServiceUnreachableError",
]

if TYPE_CHECKING:
    from coppice.sklearn import CoppiceClassifier as CoppiceClassifier
    from coppice.sklearn import CoppiceRegressor as CoppiceRegressor
else:

    def __getattr__(name: str) -> type:
        # scikit-learn is optional, and slow to import.
        if name in ("CoppiceClassifier", "CoppiceRegressor"):
            from coppice import sklearn

            return getattr(sklearn, name)
        raise AttributeError(f"module 'coppice' has no attribute '{name}'")
