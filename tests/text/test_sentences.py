import pytest

from compactor.text.sentences import sentences, shorten, topic_words


@pytest.mark.parametrize(
    ("paragraph", "expected"),
    [
        ("Use v1.2 of a.py, e.g. for tests. Then stop!", ["Use v1.2 of a.py, e.g. for tests.", "Then stop!"]),
        ('Print "Done. Bye." at the end. Thanks', ['Print "Done. Bye." at the end.', "Thanks"]),
        ("- one\n2. two", ["one", "two"]),
        (
            "This line was wrapped by an editor, and it goes on to say do not\ndelete the cache.",
            ["This line was wrapped by an editor, and it goes on to say do not delete the cache."],
        ),
        ("Do not\ndelete the cache.", ["Do not delete the cache."]),
        ("先写测试。不要改接口。", ["先写测试。", "不要改接口。"]),
    ],
)
def test_sentences(paragraph, expected):
    assert list(sentences(paragraph)) == expected


def test_a_cut_is_marked_and_keeps_every_negation_and_condition():
    text = "Drop the old tables tonight, as we agreed in the morning, and tell the team, but only if the backup is done"
    assert shorten(text, 40) == "Drop the old tables tonight … but only if the backup is done"


def test_the_objects_of_a_negation_stay_with_it():
    text = "Tidy the whole of the storage layer this week, and do not touch the schema, the seeds, or the views."
    assert shorten(text, 50).endswith("do not touch the schema, the seeds, or the views.")


def test_a_sentence_in_another_language_is_never_cut():
    text = "Lösche heute Abend die alten Tabellen, wie besprochen, aber keinesfalls die Kundendaten"
    assert shorten(text, 40) == text


def test_forms_of_a_word_meet():
    assert topic_words("Committing the migrations") == topic_words("commit a migration")
