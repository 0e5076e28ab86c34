from compactor.cli.inputs import resolve
from compactor.cli.options import RefArgument, SnapshotFormatOption
from compactor.cli.output import emit_snapshot


def run(ref: RefArgument = None, format: SnapshotFormatOption = "text") -> None:
    """Print a stored snapshot, exactly as it was injected."""
    emit_snapshot(resolve(ref), format)
