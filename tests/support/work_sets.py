"""Every array workload, in its set of twelve."""

from everyday_work import EVERYDAY
from festival_work import FESTIVAL
from further_work import FURTHER
from show_work import SHOW
from sketch_work import SKETCHES
from stage_work import STAGE
from theatre_work import THEATRE

WORK_SETS = {
    "everyday": EVERYDAY,
    "further": FURTHER,
    "show": SHOW,
    "sketches": SKETCHES,
    "stage": STAGE,
    "festival": FESTIVAL,
    "theatre": THEATRE,
}
ARRAY_WORK = {name: make for each in WORK_SETS.values() for name, make in each.items()}
