"""Injecting once per compaction, even when the hook is installed twice and both copies run at the same moment."""

from compactor.core.errors import CompactorError
from compactor.hook.expiring import MINUTE, delete_expired
from compactor.store.protocol import SessionKey, digest
from compactor.system.files import make_private_folder
from compactor.system.folders import state_folder


def is_first_to_deliver(key: SessionKey, what: str) -> bool:
    """True for the first caller only. If that cannot be recorded, twice is better than never."""
    # Copies of a hook run within moments of each other. A later call is a new attempt: a compaction
    # after a rewind, or a resumed session whose snapshot never arrived.
    delete_expired("claims", grace=MINUTE)
    try:
        folder = make_private_folder(state_folder() / "claims")
        (folder / digest(key.host, key.session_id, key.run_id, what)).touch(0o600, exist_ok=False)
    except FileExistsError:
        return False
    except (OSError, CompactorError):
        pass
    return True
