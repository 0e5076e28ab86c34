import typer

from compactor.cli.inputs import current_project
from compactor.cli.options import FormatOption, RootOption
from compactor.cli.output import emit_result, warn
from compactor.policy.load import find_policy
from compactor.reports.resume import resume_point
from compactor.system.folders import work_tree

_FIELDS = ("kind", "owner", "text", "label", "aside")


def run(root: RootOption = None, format: FormatOption = "text") -> None:
    """Print the project's handoff, checked against the work tree. Exits 1 on drift."""
    root = work_tree(root) or current_project()
    point = resume_point(root, find_policy(None, root))
    warn(point.warnings)
    facts = [{name: getattr(fact, name) for name in _FIELDS} for fact in point.facts]
    drift = [one.model_dump() for one in point.drift]
    emit_result(format, {"replay_id": point.replay_id, "text": point.text, "facts": facts, "drift": drift}, point.text)
    if point.drift:
        raise typer.Exit(1)
