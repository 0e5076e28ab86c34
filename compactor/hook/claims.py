"""Once per compaction, even when the hook is installed twice and both copies run at the same moment."""

import os
import time
from contextlib import suppress

from compactor.core.errors import CompactorError
from compactor.store.protocol import SessionKey, digest
from compactor.system.files import make_private_folder
from compactor.system.folders import state_folder

# Copies of a hook run within moments of each other. Later, the same point is a new attempt: a compaction
# after a rewind, or a resumed session whose snapshot never arrived.
_HOLDS_FOR = 60


def claim(key: SessionKey, point: str) -> bool:
    """True for the first caller only. If that cannot be recorded, twice is better than never."""
    _drop_old_claims()
    name = digest(key.host, key.session_id, key.run_id, point)
    try:
        os.close(os.open(make_private_folder(state_folder() / "claims") / name, os.O_CREAT | os.O_EXCL, 0o600))
    except FileExistsError:
        return False
    except (OSError, CompactorError):
        pass
    return True


def _drop_old_claims() -> None:
    with suppress(OSError):
        for path in (state_folder() / "claims").iterdir():
            if path.stat().st_mtime < time.time() - _HOLDS_FOR:
                path.unlink(missing_ok=True)
