from typing import Annotated

import typer

from compactor.cli.inputs import current_project, project_redactor
from compactor.cli.options import FormatOption
from compactor.cli.output import emit_result
from compactor.project.pins import PINS, add_pin


def run(
    words: Annotated[list[str], typer.Argument(metavar="TEXT", help="The rule, as the agent should read it.")],
    format: FormatOption = "text",
) -> None:
    """Add a rule that every snapshot of this project keeps."""
    root = current_project()
    pin, is_new = add_pin(root, " ".join(words), project_redactor(root))
    text = f'{"Pinned" if is_new else "Already pinned"} {pin.id} in {root / PINS}: "{pin.text}"'
    emit_result(format, {"id": pin.id, "text": pin.text, "path": PINS, "new": is_new}, text)
