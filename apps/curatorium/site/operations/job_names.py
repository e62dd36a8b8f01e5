"""What pages call each kind of job."""

from curatorium.core.jobs.models import Job
from curatorium.core.translation import Message

_NAMES = {
    "import": Message("Import"),
    "import pairs": Message("Import pairs"),
    "withdraw import": Message("Withdraw import"),
    "fill field": Message("Fill field"),
    "fetch images": Message("Fetch images"),
    "met sample": Message("Fetch a sample from the Met"),
    "harvest": Message("Harvest records"),
    "auto_accept": Message("Auto-accept"),
    "undo_auto_accept": Message("Undo auto-accept"),
    "change_pairs": Message("Change pairs"),
    "undo_pair_changes": Message("Undo changes to pairs"),
    "select entities": Message("Select entities"),
    "count snapshot": Message("Count snapshot"),
    "freeze snapshot": Message("Freeze snapshot"),
    "compare snapshots": Message("Compare snapshots"),
    "export": Message("Export"),
    "score run": Message("Score run"),
    "read benchmark": Message("Read benchmark"),
    "score benchmark": Message("Score benchmark"),
    "ask benchmark": Message("Run benchmark"),
    "delete collection": Message("Delete collection"),
    "delete run": Message("Delete run"),
    "assess": Message("Assess the evidence"),
    "embed": Message("Index images"),
    "judge": Message("Judge proposals"),
    "judge frozen": Message("Judge a snapshot’s answers"),
    "judge answers": Message("Judge answers"),
    "make pairs": Message("Make pairs"),
    "answer pairs": Message("Answer pairs"),
    "ocr": Message("Read the text in images"),
    "propose": Message("Propose"),
    "question": Message("Answer a question"),
    "reflect": Message("Suggest lessons"),
    "sandbox": Message("Sandbox"),
    "train": Message("Train"),
    "tryout": Message("Try a model"),
    "withhold": Message("Withhold"),
    "load_vocabulary": Message("Load a vocabulary"),
    "remove_vocabulary": Message("Remove a vocabulary"),
    "find_contentious_terms": Message("Find contentious terms"),
    "replace": Message("Replace a value"),
    "undo replacement": Message("Undo a replacement"),
}


def work_of(job: Job) -> str:
    return _NAMES.get(job.kind) or job.kind.capitalize()
