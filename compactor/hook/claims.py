"""The hook may be installed twice, and then only one of its copies is to deliver."""

from compactor.core.errors import CompactorError
from compactor.hook.expiring import MINUTE, delete_expired
from compactor.system.files import make_private_folder
from compactor.system.folders import state_folder


def claim(name: str) -> bool:
    """False if another copy has just claimed it. If a claim cannot be recorded, twice is better than never."""
    # Copies of a hook run within moments of each other. A later call is a new attempt: a compaction
    # after a rewind, or a resumed session whose snapshot never arrived.
    delete_expired("claims", grace=MINUTE)
    try:
        (make_private_folder(state_folder() / "claims") / name).touch(0o600, exist_ok=False)
    except (OSError, CompactorError) as error:
        return not isinstance(error, FileExistsError)
    return True
