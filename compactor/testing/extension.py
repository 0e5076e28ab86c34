"""A syrupy extension: one readable file a case, to be reviewed as a diff."""

from typing import Any

from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode
from syrupy.location import PyTestLocation


class SnapshotExtension(SingleFileSnapshotExtension):
    """Keeps the injected text in `snapshots/TEST_FILE/TEST.txt`, under pytest's root folder."""

    file_extension = "txt"
    _write_mode = WriteMode.TEXT

    def serialize(self, data: Any, **options: Any) -> str:
        return str(data).removesuffix("\n") + "\n"

    @classmethod
    def dirname(cls, *, test_location: PyTestLocation) -> str:
        return str(test_location.item.config.rootpath / "snapshots" / test_location.basename)

    @classmethod
    def discovery_dirname(cls, *, test_location: PyTestLocation) -> str:
        """A test file answers for its own folder alone, so that a partial run finds no other's files unused."""
        return cls.dirname(test_location=test_location)
