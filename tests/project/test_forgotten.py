import shutil
from pathlib import Path

from compactor import snapshot
from compactor.project.forgotten import list_path
from compactor.testing import Conversation

FIRST, SECOND = "our invoices go out on the first of the month.", "finance reads every single one of them."


def said(summary=""):
    chat = Conversation().user("Add rounding to invoices.").agent("Done.").user(f"{FIRST} {SECOND}")
    return chat.compaction(summary).user("Now add a totals column to the report.")


def nominated(sentence):
    return said(f'Standing instructions:\n- "{sentence}"')


def id_of(chat, words):
    return next((fact.id, fact.kind) for fact in chat.snapshot().facts if words in (fact.full_text or fact.text))


def test_a_sentence_keeps_its_id_when_it_is_judged_and_cut_anew():
    (before, was), (after, now) = id_of(said(), FIRST), id_of(nominated(FIRST), FIRST)
    assert before == after
    assert was != now


def test_forgotten_words_do_not_come_back_as_another_kind(cli, project):
    assert cli("forget", id_of(said(), SECOND)[0], "--from", said().write("old.jsonl")).returncode == 0
    assert SECOND in nominated(SECOND).snapshot().text
    assert SECOND not in snapshot(nominated(SECOND).records, root=project).text


def test_a_passage_that_the_first_release_forgot_stays_forgotten_in_parts(project):
    list_path(project).parent.mkdir(parents=True)
    shutil.copy(Path(__file__).parents[1] / "formats" / "forgotten-1-passage.toml", list_path(project))
    assert SECOND not in snapshot(nominated(SECOND).records, root=project).text
