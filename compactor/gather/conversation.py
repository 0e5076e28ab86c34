"""Recording what was said. What the words mean is for `select` to judge."""

from compactor.core.dialogue import ApprovedPlan, Assignment, Dialogue, Reply, Utterance
from compactor.core.events import AgentText, Brief, Compaction, Event, FileTouch, Plan, Todos, UserText
from compactor.gather.context import Context
from compactor.gather.lists import read_lists
from compactor.text.strings import head

_MOST_REPLIES = {"essential": 12, "full": 80}  # by the policy's detail
_LONGEST_REPLY = 6000
_LONGEST_TEXT = 40_000


def record_speech(dialogue: Dialogue, event: Event, context: Context) -> None:
    match event:
        case AgentText():
            _record_reply(dialogue, event, context)
        case FileTouch() if event.how != "read" and dialogue.utterances:
            latest = dialogue.utterances[-1]
            latest.edits += 1
            latest.files = [*latest.files[-4:], context.redact.keep(event.path, 500)[-60:]]
        case Brief() | UserText(channel="goal"):
            text = context.redact.keep(event.text, 1200)
            is_brief = isinstance(event, Brief)
            dialogue.assignment = Assignment(text, event.line, "agent" if is_brief else "user") if text else None
        case UserText() if event.text.strip() or event.channel == "command":
            if event.channel == "queued":
                _keep_turn_open(dialogue, context)
            dialogue.utterances.append(_utterance(dialogue, event, context))
        case Compaction():
            _record_lists(dialogue, event, context)
        case Plan():
            markdown = context.redact(event.markdown)[:_LONGEST_TEXT]
            dialogue.plan = ApprovedPlan(markdown, event.line, context.session.turn)
        case Todos() if dialogue.plan:
            dialogue.plan.has_todos = True


def _record_lists(dialogue: Dialogue, event: Compaction, context: Context) -> None:
    """They cover only the messages that the summariser read."""
    last_turn = context.session.turn - event.kept_turns
    unread = dialogue.summarised_turn if event.read_turns is None else last_turn - event.read_turns
    if lists := read_lists(event.summary or "", "list", unread + 1, last_turn, context.redact):
        dialogue.lists.append(lists)
    dialogue.summarised_turn = last_turn


def record_call(dialogue: Dialogue, context: Context) -> None:
    if dialogue.utterances:
        dialogue.utterances[-1].calls += 1
    _keep_turn_open(dialogue, context)


def _keep_turn_open(dialogue: Dialogue, context: Context) -> None:
    """What the agent last said was no answer, since it was still at work."""
    if dialogue.utterances:
        dialogue.utterances[-1].is_answered = False
    if dialogue.replies and dialogue.replies[-1].turn == context.session.turn:
        dialogue.replies[-1].is_final = False


def _record_reply(dialogue: Dialogue, event: AgentText, context: Context) -> None:
    text = context.redact(head(event.text, 10 * _LONGEST_REPLY))
    if len(text) > _LONGEST_REPLY:
        text = f"{head(text, _LONGEST_REPLY * 2 // 3)} …\n" + text[-_LONGEST_REPLY // 3 :].partition("\n")[2]
    reply = Reply(text, event.line, context.session.turn, context.session.step)
    if dialogue.utterances:
        reply.edits = dialogue.utterances[-1].edits
        dialogue.utterances[-1].is_answered = True
    dialogue.replies.append(reply)
    del dialogue.replies[: -_MOST_REPLIES[context.policy.detail]]


def _utterance(dialogue: Dialogue, event: UserText, context: Context) -> Utterance:
    session = context.session
    text = context.redact(event.text).replace("\r\n", "\n").strip()
    if len(text) > _LONGEST_TEXT:
        text = f"{text[: _LONGEST_TEXT // 2]} … {text[-_LONGEST_TEXT // 2 :]}"
    about = context.redact.keep(event.about, 60 if event.channel == "command" else 160)
    utterance = Utterance(text, event.line, session.turn, session.compactions, event.channel, about)
    if dialogue.replies and (last := dialogue.replies[-1]).is_final and last.turn == session.turn - 1:
        utterance.reply_to = last.text
    return utterance
