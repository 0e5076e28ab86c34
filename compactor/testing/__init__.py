"""Pin what a policy keeps in your own pytest suite.

def test_refund(snapshot):
    chat = Conversation().user("Refund order 88123.").tool("refund_order", {"order_id": "88123"})
    assert chat.snapshot(policy="support") == snapshot(extension_class=SnapshotExtension)
"""

from typing import TYPE_CHECKING

from compactor.testing.conversation import Conversation

if TYPE_CHECKING:
    from compactor.testing.extension import SnapshotExtension

__all__ = ["Conversation", "SnapshotExtension"]


def __getattr__(name: str) -> object:
    """Only the extension needs syrupy."""
    if name != "SnapshotExtension":
        raise AttributeError(f"module 'compactor.testing' has no attribute {name!r}")
    try:
        from compactor.testing.extension import SnapshotExtension
    except ModuleNotFoundError as error:
        raise ImportError("SnapshotExtension needs syrupy; run: pip install 'context-compactor[testing]'") from error
    return SnapshotExtension
