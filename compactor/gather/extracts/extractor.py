"""Applying a policy's entries to one message or call."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from compactor.core.events import AgentText, UserText
from compactor.gather.approval import Action, approves
from compactor.gather.calls import ToolUse
from compactor.gather.context import Context
from compactor.gather.extracts.evidence import call_item
from compactor.gather.extracts.items import Items
from compactor.gather.extracts.keys import MISSING, plain_key, subject_of
from compactor.gather.extracts.names import is_hosts_own, selects, verb_of, verbs_of
from compactor.gather.extracts.passages import CallPassage, Passage, Text, TextPassage
from compactor.gather.records import Item, UserMessage
from compactor.policy.extract import Closer, Extract, Trigger
from compactor.policy.patterns import matches, timer_for
from compactor.text.pastes import typed_text
from compactor.text.sentences import share_of, shorten, topic_words
from compactor.text.strings import cut, one_line

_MOST_HELD, _MOST_OF_A_KIND = 1200, 200
_MOST_HITS = 50  # of one entry in one passage
_FULL, _BRIEF = 600, 160


class Hit(NamedTuple):
    text: str
    key: str = ""  # the pattern's `key` group
    name: str = ""  # the key of the value, in a call
    subject: str = ""  # a digest of the key


class Extractor:
    def __init__(self, context: Context) -> None:
        policy = context.policy
        self.context = context
        self.entries = policy.active_extracts
        self.matched: set[str] = set()  # the entries that have found a fact, and the closers that have ended one
        self.verbs = frozenset(verb.lower() for entry in self.entries for verb in entry.verbs)
        self.room = min(_MOST_OF_A_KIND, _MOST_HELD // max(len({entry.kind for entry in self.entries}), 1))
        self._triggers = [trigger for entry in self.entries for trigger in (entry, *entry.closed_by)]
        self._sources = {trigger.source for trigger in self._triggers}
        self._required = {invariant.requires for invariant in policy.invariant}
        self._timer = timer_for(policy)
        self._selected: dict[tuple[str, bool], set[int]] = {}

    def passage(self, event: UserText | AgentText | ToolUse) -> Passage | None:
        """None where no entry looks at it, which spares most events all work."""
        redact = self.context.redact
        if isinstance(event, ToolUse):
            return CallPassage(event, redact) if self._selecting(event) else None
        if isinstance(event, AgentText):
            return TextPassage("agent", event.line, event.text, redact) if "agent" in self._sources else None
        if "user" not in self._sources:
            return None
        # Redaction comes first: cutting out a paste can take away the line that marks a key as one.
        return TextPassage("user", event.line, typed_text(redact(event.text)), redact)

    def extract(self, passage: Passage, quoted_lines: list[int]) -> list[Item]:
        items: list[Item] = []
        calls: dict[str, Extract] = {}  # of the entries that claim a call for one kind, the last has it
        self._timer.next_text()
        for entry in self.entries:
            if not self._looks_at(entry, passage):
                continue
            with self._timer.running(f"extract[{entry.id}]"):
                if entry.unit != "call":
                    items += self._marked(self._text_items(entry, passage), entry, passage)
                elif not (entry.pattern or entry.paths) or any(self._hits(entry, passage, "match")):
                    calls[entry.kind] = entry
        for entry in calls.values():
            assert isinstance(passage, CallPassage)
            with self._timer.running(f"extract[{entry.id}]"):
                approval = self._approval(passage.use) if entry.kind == "write" else None
                items += self._marked([call_item(passage, entry, approval, quoted_lines)], entry, passage)
        return items

    def _marked(self, items: list[Item], entry: Extract, passage: Passage) -> list[Item]:
        """With what `key`, `closed_by` and `requires` go by."""
        is_settled = _counts(entry, passage) if items else False
        for place, item in enumerate(items):
            self.matched.add(entry.id)
            item.is_one_result = bool(item.call and is_settled and not (entry.key or entry.record))
            if is_settled and entry.kind in self._required:
                item.stands_from = self.context.session.step
            if isinstance(passage, CallPassage):
                self._identify(item, place, entry, passage)
        return items

    def _identify(self, item: Item, place: int, entry: Extract, passage: CallPassage) -> None:
        """`place` tells apart the facts of one call, which have one key."""
        if entry.has_key_group and item.call:
            item.subject = subject_of([hit.key for hit in islice(self._hits(entry, passage, "match"), 1)])
        if not entry.key:
            return
        item.subject = passage.subject(entry.key)
        if item.subject == MISSING or not _counts(entry, passage):
            return  # such a call replaces nothing
        item.key = f"{item.subject} {place}" if place else item.subject
        if not item.call:  # a value says little without what it is the value of
            item.label = f"{cut(_key_as_shown(entry, passage), 80)} {item.label}".strip()

    def _text_items(self, entry: Extract, passage: Passage) -> list[Item]:
        hits = list(islice(self._hits(entry, passage, entry.unit), _MOST_HITS))
        if not hits or not _counts(entry, passage):
            return []
        return [self._text_item(hit, entry, passage) for hit in hits if hit.text.strip()]

    def _approval(self, use: ToolUse) -> UserMessage | None:
        action = Action(verbs_of(use.call.name, self.verbs), self.verbs, str(use.call.arguments), use.step)
        return use.after if use.after and approves(use.after, action) else None

    def close(self, passage: Passage, made: set[str], items: Items) -> None:
        """Retire the items that this passage ends. `made` holds the kinds that it has yielded."""
        for entry in self.entries:
            for place, closer in enumerate(entry.closed_by, 1):
                if not self._looks_at(closer, passage) or (closer.makes and closer.makes not in made):
                    continue
                with self._timer.running(f"extract[{entry.id}].closed_by"):
                    open_items = items.closable(entry.id)
                    for hit in self._closing_hits(closer, passage) if open_items else ():
                        for item in open_items:
                            if self._closes(closer, passage, hit, item):
                                item.retired = f"closed at line {passage.line}"
                                self.matched.add(f"{entry.id} {place}")

    def _selecting(self, use: ToolUse) -> set[int]:
        """The `id()` of each trigger that means this tool."""
        name, is_own = key = use.call.name, is_hosts_own(use.call)
        if key not in self._selected:
            with self._timer.running("extract.tools"):
                triggers = (t for t in self._triggers if t.source == "tool" and not (is_own and t.verbs))
                self._selected[key] = {id(t) for t in triggers if self._timer.allowance() and selects(t, name)}
        return self._selected[key]

    def _looks_at(self, trigger: Trigger, passage: Passage) -> bool:
        if isinstance(passage, CallPassage):
            return id(trigger) in self._selecting(passage.use) and (not trigger.where or passage.meets(trigger.where))
        return trigger.source == passage.source

    def _hits(self, trigger: Trigger, passage: Passage, unit: str) -> Iterator[Hit]:
        for text in passage.texts(trigger.paths):
            self._timer.allowance()
            if not trigger.pattern:
                yield Hit(text.clean, name=text.name)
            elif unit == "match":
                yield from self._matches(trigger, text)
            else:
                for part in text.sentences if unit == "sentence" else [text.clean]:
                    match = next(matches(trigger.pattern, part, self._timer), None)
                    if match and not self._is_excepted(trigger, part):
                        yield Hit(part, match.groupdict().get("key") or "")

    def _matches(self, trigger: Trigger, text: Text) -> Iterator[Hit]:
        assert trigger.pattern
        if not any(matches(trigger.pattern, text.raw, self._timer)):
            return  # redaction costs more than a search
        for match in matches(trigger.pattern, text.clean, self._timer):
            start, end = text.clean.rfind("\n", 0, match.start()) + 1, text.clean.find("\n", match.end())
            if not self._is_excepted(trigger, text.clean[start : end if end >= 0 else None]):
                groups = match.groupdict()
                yield Hit(groups.get("text") or match[0], groups.get("key") or "")

    def _is_excepted(self, trigger: Trigger, text: str) -> bool:
        return bool(trigger.unless and any(matches(trigger.unless, text, self._timer)))

    def _text_item(self, hit: Hit, entry: Extract, passage: Passage) -> Item:
        is_prose = entry.unit != "match"
        text = one_line(hit.text)
        # The user's words keep every negation and condition, however long that makes them.
        short = shorten if is_prose and passage.source == "user" else cut
        text = short(text, _FULL)
        return Item(
            entry.id, entry.kind, plain_key(hit.key or text), passage.source, passage.line, self.context.session.step,
            text, entry.worth, brief=shorten(text, _BRIEF) if is_prose else "",
            label=entry.label or self.context.redact.keep(hit.name, 40), quoted=is_prose or " " in text,
            first=entry.first, latest=entry.latest,
            subject=subject_of([hit.key]) if entry.has_key_group else "",
        )  # fmt: skip

    def _closing_hits(self, closer: Closer, passage: Passage) -> list[Hit]:
        if isinstance(passage, CallPassage) and not (closer.pattern or closer.paths):
            hits = [Hit(" ".join(text.raw for text in passage.texts(["arguments"]))[:2000])]
        else:
            hits = list(islice(self._hits(closer, passage, "sentence" if closer.related else "match"), _MOST_HITS))
        return _with_keys(hits, closer, passage) if hits and _counts(closer, passage) else []

    def _closes(self, closer: Closer, passage: Passage, hit: Hit, item: Item) -> bool:
        self._timer.allowance()
        if hit.key:
            if hit.subject == item.subject != MISSING:
                return True
            if closer.key and item.subject:
                return False
            return plain_key(hit.key) in (item.key, plain_key(item.evidence.record_id if item.evidence else ""))
        if closer.related == "action" and isinstance(passage, CallPassage):
            return not topic_words(verb_of(passage.use.call.name, self.verbs)).isdisjoint(topic_words(item.text))
        if closer.related:
            theirs, own = topic_words(hit.text), topic_words(item.text)
            return len(theirs & own) > 1 and max(share_of(theirs, own), share_of(own, theirs)) >= 0.5
        return True


def _with_keys(hits: list[Hit], closer: Closer, passage: Passage) -> list[Hit]:
    """A closer's hits, each with the key of the fact that it means, if it means only one."""
    if closer.key and isinstance(passage, CallPassage):
        shown = _key_as_shown(closer, passage)
        return [Hit(shown, shown, subject=passage.subject(closer.key))] if shown else []
    if closer.paths and not (closer.pattern or closer.related):
        hits = [Hit(hit.text, key=hit.text) for hit in hits]
    return [hit._replace(subject=subject_of([hit.key])) if hit.key else hit for hit in hits]


def _key_as_shown(trigger: Trigger, passage: CallPassage) -> str:
    return one_line(" ".join(text.clean for text in islice(passage.texts(trigger.key), _MOST_HITS)))


def _counts(trigger: Trigger, passage: Passage) -> bool:
    """A message always does. A call does if it succeeded, or if its result is one that the policy asks for."""
    return isinstance(passage, TextPassage) or trigger.selects_by_result or passage.outcome.status == "done"
