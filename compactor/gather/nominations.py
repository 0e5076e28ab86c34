"""Reading the list of the user's rules with which a summariser was asked to end."""

import re
from collections.abc import Iterator

from compactor.text.redact import Redactor
from compactor.text.sentences import ITEM

_TITLE = r"(?im)^\W*(?:\d+\W+)?Standing instructions\W*$"


def quotes_in(summary: str, redact: Redactor) -> Iterator[str]:
    titles = list(re.finditer(_TITLE, summary))
    listed = redact(summary[titles[-1].end() :][:20_000]).strip().partition("\n\n")[0] if titles else ""
    for line in listed.splitlines()[:100]:
        item = ITEM.match(line)
        quoted = re.search(r'["“](.{8,})["”]', line)
        yield quoted[1] if quoted else line[item.end() if item else 0 :]
