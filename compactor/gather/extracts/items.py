"""What was extracted of one kind: bounded, with later facts replacing earlier ones."""

from collections.abc import Iterator

from msgspec import Struct

from compactor.core.facts import Fact
from compactor.gather.context import fade
from compactor.gather.extracts.keys import MISSING, digest_of
from compactor.gather.records import Approval, Item
from compactor.text.strings import counted

_MOST_RETIRED = 10
_MOST_UNLISTED = 1000
_MOST_REPLACED = 8
_HALF_LIFE = 150  # steps
_OWNERS = ("agent", "user", "tool")  # of two sources for the same words, the later in this list is named


class Items(Struct):
    items: dict[str, Item] = {}  # by key, oldest first
    forgotten: int = 0  # facts that were still open when there was no room to hold them
    unlisted: list[Item] = []  # those of them that a `requires` may yet ask for

    def open_items(self, entry: str) -> list[Item]:
        return [item for item in self.items.values() if item.entry == entry and not item.retired]

    def standing(self) -> list[Item]:
        return [item for item in (*self.unlisted, *self.items.values()) if not item.retired]

    def closable(self, entry: str) -> list[Item]:
        return [item for item in self.standing() if item.entry == entry]

    def add(self, item: Item, room: int) -> None:
        if item.first and len(self.open_items(item.entry)) >= item.first:
            return
        if item.is_one_result and self.items.get(item.key, item).text != item.text:
            item.key += f" {digest_of(item.text)}"
        if item.subject:
            self._replace_same_subject(item)
        if (earlier := self.items.pop(item.key, None)) and not earlier.retired and earlier.call == item.call:
            if earlier.text == item.text and _OWNERS.index(earlier.owner) > _OWNERS.index(item.owner):
                item, earlier = earlier, item
            item.times += earlier.times
            item.worth = max(item.worth, earlier.worth)
            if earlier.owner != item.owner:  # what one party said and another bore out is worth more than either
                item.worth = min(1, item.worth + 0.2)
        if item.call:
            self._update_earlier_calls(item)
        self.items[item.key] = item
        if item.latest:
            for replaced in self.open_items(item.entry)[: -item.latest]:
                replaced.retired = "a later one replaced it"
        self._trim(room)

    def facts(self, kind: str, step: int, last_user_line: int) -> Iterator[Fact]:
        yield from (item_fact(item, step, last_user_line) for item in self.items.values())
        if self.forgotten:
            text = f"{counted(self.forgotten, 'earlier one')} not listed; see the transcript"
            yield Fact(kind, "forgotten", "system", 0, text, max(item.worth for item in self.items.values()))

    def _replace_same_subject(self, item: Item) -> None:
        """The fact with the same key makes way in any case. A call that gave several has others beside that one."""
        if item.key == item.subject != MISSING:
            for earlier in self.standing():
                if earlier.key.startswith(f"{item.subject} "):
                    earlier.retired = "a later one replaced it"
        if (same := self.items.get(item.key)) and "tool" not in (same.owner, item.owner):
            texts = dict.fromkeys([*same.replaces, same.text])
            item.replaces = [text for text in texts if text.casefold() != item.text.casefold()][-_MOST_REPLACED:]

    def _update_earlier_calls(self, item: Item) -> None:
        """An unknown outcome is never settled by a retry: both calls may have had their effect."""
        for earlier in self.items.values():
            if earlier.retired or not earlier.evidence or not item.evidence:
                continue
            if earlier.call == item.call and earlier.status == "awaiting approval":
                earlier.retired = "the call was made again"
            elif earlier.status == "failed" and item.status == "done":
                if earlier.call == item.call:
                    earlier.retired = "the same call then succeeded"
                elif earlier.evidence.tool == item.evidence.tool and not earlier.later_call_succeeded:
                    earlier.later_call_succeeded = True
                    earlier.worth /= 3

    def _trim(self, room: int) -> None:
        retired = [key for key, item in self.items.items() if item.retired]
        for key in retired[:-_MOST_RETIRED]:
            del self.items[key]
        while len(self.items) > room:
            least = min(self.items.values(), key=lambda item: (not item.retired, item.worth))
            if not least.retired:
                self.forgotten += 1
                if least.stands_from:
                    self.unlisted = [item for item in (*self.unlisted, least) if not item.retired][-_MOST_UNLISTED:]
            del self.items[least.key]


def item_fact(item: Item, step: int, last_user_line: int) -> Fact:
    """Age lowers its rank, but never so far that it is worthless."""
    worth = item.worth * (0.6 + 0.4 * fade(max(step - item.step, 0), _HALF_LIFE))
    repeated = f"{item.times} times" if item.call and item.times > 1 else ""
    succeeded = "a later call succeeded" if item.later_call_succeeded else ""
    approval = _approval_words(item.approval, last_user_line) if item.approval else ""
    return Fact(
        item.kind, item.key, item.owner, item.line, item.text, max(worth, 0.02), brief=item.brief, label=item.label,
        aside="; ".join(filter(None, [repeated, succeeded, approval])), quoted=item.quoted, order=item.step,
        retired=item.retired, evidence=item.evidence,
    )  # fmt: skip


def _approval_words(approval: Approval, last_user_line: int) -> str:
    """The latest message is shown as the goal, so it is not quoted a second time."""
    if approval.line and approval.line == last_user_line:
        return "the user approved this one in their latest message"
    return f'the user approved this one: "{approval.quote}"' if approval.quote else "the user approved this one"
