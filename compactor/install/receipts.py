"""What `install` found empty or missing, so that `uninstall` can put it back. A receipt holds no settings."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from hashlib import sha256
from pathlib import Path

from compactor.core.errors import CompactorError
from compactor.system.files import make_private_folder, write_atomically
from compactor.system.folders import state_folder

FORMAT = 1


@dataclass
class Receipt:
    made_folders: list[str] = field(default_factory=list)  # innermost first
    blank_file: str | None = None  # the white space that was all the file held
    blank_containers: dict[str, str] = field(default_factory=dict)  # "hooks/PreCompact": the white space in it


def read_receipt(settings: Path) -> Receipt:
    """Without one, `uninstall` takes away whatever it leaves empty."""
    path = _receipt_path(settings)
    try:
        fields = json.loads(path.read_bytes())
        if (found := fields.pop("format")) > FORMAT:
            raise CompactorError(f"{path}: format {found} is from a newer compactor; upgrade")
        return Receipt(**fields)
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        return Receipt()


def write_receipt(settings: Path, receipt: Receipt) -> None:
    path = _receipt_path(settings)
    with suppress(OSError, CompactorError):  # losing it costs only an empty bracket or folder
        if receipt == Receipt():
            path.unlink(missing_ok=True)
        else:
            make_private_folder(path.parent)
            write_atomically(path, json.dumps({"format": FORMAT} | asdict(receipt)).encode())


def _receipt_path(settings: Path) -> Path:
    return state_folder() / "installs" / f"{sha256(ascii(str(settings)).encode()).hexdigest()[:24]}.json"
