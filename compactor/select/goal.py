"""The goal: the user's latest message, the request that it goes on with, and the one that began the work."""

from collections.abc import Iterator
from itertools import islice, pairwise

from compactor.core.dialogue import Assignment, Reply
from compactor.core.facts import Fact
from compactor.select.agent_cues import goes_on
from compactor.select.roles import adds_a_job, called_off, is_routine, role_of, signs_off
from compactor.select.sentences import Sentence, Turn
from compactor.text.sentences import share_of, shorten, topic_words
from compactor.text.strings import counted, cut, one_line

_OPEN, _PAST, _BRIEF = 900, 500, 200  # characters
_SETS_A_GOAL, _MAY_SET_A_GOAL = 0.5, 0.25  # the classifier's scores
_ON_TOPIC = 0.33  # the share of a request's words that the latest work must still be using
_FOLLOW_UPS = 5  # turns, not counting nods and rules
_MOST_IN_ONE_TURN = 3
_LONG_AT_WORK = 20  # tool calls
_MID_TURN = ("queued", "feedback")


def goal_turns(turns: list[Turn], replies: list[Reply]) -> dict[Turn, str]:
    """Each with its label, oldest first."""
    said = [turn for turn in turns if turn.utterance.channel != "answer"]
    if not said:
        return {}
    is_answered = turns[-1].utterance.is_answered and not goes_on(replies[-1].text)
    goals = {said[-1]: _latest_label(said[-1], is_answered)}
    start = len(said) - 1
    while start and _joins(said[start], said[start - 1]) and not is_answered:
        start -= 1
    interrupted = [turn for turn in said[start:-1] if not _is_a_nod(turn)]
    goals |= dict.fromkeys(interrupted[-_MOST_IN_ONE_TURN:], "Earlier in this turn")
    goals |= dict.fromkeys(_followed_up(said[: start + 1], is_answered), "Earlier request")
    earlier = said[: min(map(said.index, goals))]
    if origin := _origin(earlier, list(goals), replies):
        is_first = origin.number == 1 and not origin.utterance.reply_to
        goals[origin] = "The session began with" if is_first else "This work began with"
    return dict(sorted(goals.items(), key=lambda goal: goal[0].number))


def _joins(turn: Turn, before: Turn) -> bool:
    """It came in mid-turn. Not every host marks that, and an unmarked one may mean to replace the work."""
    return turn.utterance.channel in _MID_TURN or (not before.utterance.is_answered and adds_a_job(turn.typed))


def _latest_label(turn: Turn, is_answered: bool) -> str:
    if is_answered:
        return "Latest message, answered; it is the user's turn"
    if turn.utterance.calls >= _LONG_AT_WORK:
        return f"Latest message, {turn.utterance.calls} tool calls ago; the work has gone on since"
    return "Latest message, still open"


def _followed_up(turns: list[Turn], is_answered: bool) -> Iterator[Turn]:
    """A nod, a question or a correction goes on with an earlier request, unless that was wound up."""
    latest = turns[-1]
    if is_new_request(latest) or (is_answered and signs_off(latest.typed)):
        return
    if len(turns) > 1 and _winds_up(turns[-2]) and role_of(latest.typed) == "statement":
        yield turns[-2]  # the winding up is what they correct
        turns = turns[:-1]
    if request := _open_request(turns, is_taken_up=bool(latest.offer) and not is_answered):
        yield request


def _open_request(turns: list[Turn], is_taken_up: bool) -> Turn | None:
    """The nearest before the last turn. If that takes up an offer, whatever drew the offer is a request."""
    passed = 0
    for following, turn in pairwise(reversed(turns)):
        if _winds_up(turn) or passed == _FOLLOW_UPS or _takes_all_back(following):
            break
        if _is_a_nod(turn):
            continue
        if is_new_request(turn) or (is_taken_up and following is turns[-1]):
            is_small = not (turn.sentences or turn.command) or (passed and role_of(_own_words(turn)) == "errand")
            return None if is_small and turn.utterance.is_answered else turn
        passed += 1
    return None


def _winds_up(turn: Turn) -> bool:
    return signs_off(turn.typed) and _is_a_nod(turn)


def _takes_all_back(turn: Turn) -> bool:
    return any(called_off(sentence.text) == frozenset() for sentence in turn.sentences)


def _origin(earlier: list[Turn], goals: list[Turn], replies: list[Reply]) -> Turn | None:
    """Of the first request and those that lately set a goal, the one whose words are most in use, if they are."""
    first = [turn for turn in earlier[:2] if _starts_work(turn)][:1]
    lately = list(islice(filter(is_new_request, reversed(earlier)), _FOLLOW_UPS))
    start = _last_sign_off(earlier, goals)
    candidates = [*(turn for turn in lately if _goal_score(turn) >= _SETS_A_GOAL), *first]
    candidates = [turn for turn in candidates if turn.number >= start]
    in_hand = [*map(subject_of, goals), *(name for turn in goals for name in turn.utterance.files)]

    def share_in_use(turn: Turn) -> float:
        if _is_still_under_way(turn, [*earlier, *goals], replies):
            return 1
        since = min(turn.number + 2, *(goal.number for goal in goals))  # the replies to it use its words anyway
        in_use = topic_words(" ".join([*in_hand, *(reply.text for reply in replies if reply.turn >= since)]))
        words = topic_words(subject_of(turn))
        return share_of(words, in_use) if len(words & in_use) > 1 else 0

    best = max(candidates, key=share_in_use, default=None)
    # The more surely it set a goal, the further the work may have strayed from its words.
    return best if best and share_in_use(best) >= _ON_TOPIC - _goal_score(best) / 6 else None


def _last_sign_off(earlier: list[Turn], goals: list[Turn]) -> int:
    """The turn in which the user last wound up some work, and then asked for more."""
    newest = next((turn.number for turn in [*goals, *reversed(earlier)] if is_new_request(turn)), 0)
    return next((turn.number for turn in reversed(earlier) if turn.number < newest and _winds_up(turn)), 0)


def _is_still_under_way(request: Turn, turns: list[Turn], replies: list[Reply]) -> bool:
    """Nothing has come after it but nods, questions, and answers to the agent's questions."""
    questioned = {reply.turn + 1 for reply in replies if reply.text.rstrip().endswith(("?", "？"))}
    for turn in (turn for turn in turns if turn.number > request.number):
        is_an_answer = turn.number in questioned and role_of(_own_words(turn)) not in ("request", "errand")
        if _winds_up(turn) or _takes_all_back(turn) or (is_new_request(turn) and not is_an_answer):
            return False
    return True


def _starts_work(turn: Turn) -> bool:
    is_errand = role_of(_own_words(turn)) == "errand"
    return is_new_request(turn) and not is_errand and bool(turn.utterance.edits or _goal_score(turn) >= _MAY_SET_A_GOAL)


def subject_of(turn: Turn) -> str:
    return " ".join([turn.command, *(sentence.text for sentence in turn.sentences[:8]), turn.offer])


def _own_words(turn: Turn) -> str:
    return " ".join([turn.command, *(s.text for s in turn.sentences if s.verdict != "rule")]).strip()


def _goal_score(turn: Turn) -> float:
    return max((sentence.scores.goal for sentence in turn.sentences if sentence.verdict != "pasted"), default=0)


def _is_a_nod(turn: Turn) -> bool:
    return is_routine(_own_words(turn)) and not turn.pasted


def is_new_request(turn: Turn) -> bool:
    if turn.utterance.channel == "command" or (turn.pasted and not turn.sentences):
        return True
    if turn.utterance.channel == "answer" or _is_a_nod(turn):
        return False
    roles = {role_of(sentence.text) for sentence in turn.sentences if sentence.verdict != "rule"}
    if turn.number == 1:
        least_words = 0
    elif "request" in roles or "errand" in roles or _goal_score(turn) >= _MAY_SET_A_GOAL:
        least_words = 2
    elif "complaint" in roles or (turn.utterance.edits and "question" not in roles):
        least_words = 4
    else:
        return False
    return len(topic_words(_own_words(turn))) >= least_words and not turn.offer


def goal_sentences(turn: Turn, room: int) -> list[Sentence]:
    """Whole sentences that stand together, around what it asks. Rules and choices at its edges are shown elsewhere."""
    typed = [s for s in turn.sentences if s.verdict != "pasted"]
    own = [s for s in typed if not s.lasts and not s.retired and not s.text.startswith("#")]
    if all(role_of(sentence.text) == "filler" for sentence in own):
        own = typed
    else:
        own = [s for s in typed if s in own or (s.lasts and not s.retired and own[0].start < s.start < own[-1].start)]
    if turn.pasted:
        own = _standing_alone(own, turn)
    if not own:
        return []
    ask = max(own, key=lambda s: s.scores.goal + (0.5 if role_of(s.text) in ("request", "errand") else 0))
    end = own.index(ask) + 1
    start = next(at for at in range(end) if at == end - 1 or _length(own[at:end]) <= room)
    while end < len(own) and _length(own[start : end + 1]) <= room:
        end += 1
    return own[start:end]


def _standing_alone(own: list[Sentence], turn: Turn) -> list[Sentence]:
    """Scraps between pastes mean nothing without them, and nor do the lead-ins to several."""
    gaps = [following.start - sentence.end > 10 for sentence, following in pairwise(turn.sentences)]
    before_a_paste = {sentence for sentence, gap in zip(turn.sentences, [*gaps, True], strict=False) if gap}
    after_a_paste = {sentence for sentence, gap in zip(turn.sentences[1:], gaps, strict=True) if gap}
    lead_ins = {sentence for sentence in before_a_paste if sentence.introduces}
    scraps = {s for s in before_a_paste & after_a_paste if s is not turn.sentences[-1] and len(s.text) < 40}
    dropped = scraps | {sentence for sentence in lead_ins if len(lead_ins) > 1 or " " not in sentence.text}
    return [sentence for sentence in own if sentence not in dropped]


def _length(sentences: list[Sentence]) -> int:
    return sum(len(sentence.text) + 1 for sentence in sentences)


def room_for(turn: Turn, last: Turn) -> int:
    """A request that is still open is kept more fully."""
    is_open = not turn.utterance.is_answered and last.number - turn.number <= _MOST_IN_ONE_TURN
    return _OPEN if is_open else _PAST


def goal_facts(turn: Turn, label: str, last: Turn) -> Iterator[Fact]:
    """The user's words and, apart from them, what an open request rests on that they pasted."""
    room, age, line = room_for(turn, last), last.number - turn.number, turn.utterance.line
    key = f"{turn.command} {turn.utterance.text} {turn.offer}"
    pasted = turn.pasted or " ".join(sentence.text for sentence in turn.sentences if sentence.verdict == "pasted")
    if words := _quote(turn, room) or turn.command:
        yield Fact(
            "goal", key, "user", line, words, 0.9 if age else 1, _quote(turn, _BRIEF), label,
            "; ".join(_asides(turn, room, age)), quoted=True, order=turn.number,
        )  # fmt: skip
    if not words or (pasted and room == _OPEN):
        text = one_line((pasted if words else turn.utterance.text)[: 4 * _OPEN])
        yield Fact(
            "goal", f"pasted {key}", "tool", line, cut(text, room * 2 // 3), 0.6, cut(text, _BRIEF),
            "With it" if words else label, "pasted by the user", quoted=True, order=turn.number + 0.1,
        )  # fmt: skip


def _asides(turn: Turn, room: int, age: int) -> Iterator[str]:
    chosen = goal_sentences(turn, room)
    if turn.aside and turn.aside.relation != "pasted":
        yield str(turn.aside)
    if turn.command and chosen:
        yield f"to {turn.command}"
    if turn.pasted and room == _PAST:
        yield "its paste is not shown"
    if left := sum(s.is_item and s.verdict == "passing" and s not in chosen for s in turn.sentences):
        yield f"{counted(left, 'more item')} not shown"
    if age > 1:
        yield f"{counted(age, 'turn')} ago"


def _quote(turn: Turn, room: int) -> str:
    chosen = goal_sentences(turn, room)
    return shorten(turn.quote(chosen), 2 * room) if chosen else ""


def assignment_fact(assignment: Assignment) -> Fact:
    text, owner = assignment.text, assignment.owner
    label = "Set as the goal" if owner == "user" else "Brief from the parent agent"
    return Fact("goal", text, owner, assignment.line, text, 1, shorten(text, 400), label=label, quoted=True)
