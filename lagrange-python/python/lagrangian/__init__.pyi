from ._documents import ClassMarks, Marks, check, mark
from ._model import Model, example, examples, import_urdf, load
from ._motion import Event, Motion
from ._pictures import Picture
from ._records import Fit
from ._results import Derivation, Evaluation, Generated, Linearization, Modes, Response
from ._studies import Branch, Orbit, Stationary
from ._sweep import Sweep
from ._tables import State, Table
from ._verdicts import ModelSlip, Verdict, Verdicts
from .errors import Error, Interrupted, LagrangeWarning, LimitError, ModelError, RunError

__version__: str
__all__ = [
    "Branch",
    "ClassMarks",
    "Derivation",
    "Error",
    "Evaluation",
    "Event",
    "Fit",
    "Generated",
    "Interrupted",
    "LagrangeWarning",
    "LimitError",
    "Linearization",
    "Marks",
    "Model",
    "ModelError",
    "ModelSlip",
    "Modes",
    "Motion",
    "Orbit",
    "Picture",
    "Response",
    "RunError",
    "State",
    "Stationary",
    "Sweep",
    "Table",
    "Verdict",
    "Verdicts",
    "check",
    "example",
    "examples",
    "import_urdf",
    "load",
    "mark",
]
