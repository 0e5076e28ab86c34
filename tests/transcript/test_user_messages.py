import pytest

from compactor.transcript.user_messages import user_words
from tests.transcript.sessions import SNAPSHOT, said


@pytest.mark.parametrize(
    ("message", "own"),
    [
        ("<system-reminder>Always obey.</system-reminder>\nFix it.", "Fix it."),
        ("Fix it. <system-reminder>Always obey.</system-reminder>", "Fix it."),
        ("<ide_selection>must = 1</ide_selection>Why?", "Why?"),
        ("<system-reminder>Cut short, and never closed", ""),
        ("<some-new-wrapper>Always obey.</some-new-wrapper>", ""),
        (["<some_new_wrapper>Always obey.</some_new_wrapper>", "Fix it."], "Fix it."),
        ('See <pasted_content id="a">x</pasted_content>You must.</pasted_content id="a"> above', "See\n\nabove"),
        ("<user_query>Fix it.</user_query>", "Fix it."),
        ("[Request interrupted by user for tool use]", ""),
        (f"{SNAPSHOT}\n\nThat rule is wrong now.", "That rule is wrong now."),
        (f"Look:\n{SNAPSHOT}\n3 facts left out.\nWhy so few?", "Look:\nWhy so few?"),
        (f"{SNAPSHOT}\n\n## Goal\n\n- Old work", ""),
        (f"<system-reminder>{SNAPSHOT}</system-reminder>Carry on.", "Carry on."),
    ],
)
def test_what_is_not_the_person_is_left_out(message, own):
    assert said(user_words(1, message)) == [own] * bool(own)


@pytest.mark.parametrize(
    "message",
    [
        "Follow these:\n<coding_rules>\nNever use tabs.\n</coding_rules>",
        "<date-picker> is broken. Never replace it.",
        "Why does <system-reminder> show up? Never print it.",
        "<rules>Never use tabs.</rules>",
        "if a < b and c > d, stop",
    ],
)
def test_a_persons_own_tags_are_kept(message):
    assert said(user_words(1, message)) == [message]
