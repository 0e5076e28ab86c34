"""What was said in a session, redacted and otherwise as it was said. Nothing here is a judgement of the words.

These records are stored in a snapshot's `carried` field, so a change to them is a change of format.
"""

from typing import Literal

from msgspec import Struct

from compactor.core.events import Channel


class Utterance(Struct, omit_defaults=True):
    """A message of the user's, and how much the agent then did."""

    text: str
    line: int
    turn: int
    compactions: int = 0  # how many came before it
    channel: Channel = "prompt"
    about: str = ""  # the question or the command, as in `UserText`
    reply_to: str = ""  # the message with which the agent had ended its turn
    calls: int = 0
    edits: int = 0
    files: list[str] = []  # the last few that were edited
    is_answered: bool = False  # the agent's last act was to speak


class Reply(Struct, omit_defaults=True):
    """A message of the agent's."""

    text: str
    line: int
    turn: int
    step: int
    edits: int = 0  # how many came before it in its turn
    is_final: bool = True  # no tool call followed it in its turn


class Assignment(Struct):
    """A goal that the user set by command, or the brief that a parent agent gave."""

    text: str
    line: int
    owner: Literal["user", "agent"]


class ApprovedPlan(Struct, omit_defaults=True):
    markdown: str
    line: int
    turn: int
    has_todos: bool = False  # the agent then kept a todo list


class Lists(Struct, omit_defaults=True):
    """A model's quotes of the user's lasting words. A quote counts only if an utterance holds it."""

    source: Literal["list", "judge"]
    first_turn: int  # of the messages that the model read
    last_turn: int
    rules: list[str] = []
    settled: list[str] = []
    lifted: list[str] = []
    are_complete: bool = False  # it was asked for rules and settled words, and answered on both


class Dialogue(Struct, omit_defaults=True):
    utterances: list[Utterance] = []
    replies: list[Reply] = []
    lists: list[Lists] = []
    assignment: Assignment | None = None
    plan: ApprovedPlan | None = None
    summarised_turn: int = 0  # the user's last turn that a summariser was given
    rules_dropped: int = 0  # how many there was no room to remember
