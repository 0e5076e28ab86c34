from tests.gather.session import Session


def test_jobs_are_listed_until_they_end():
    session = Session().background("cd web && npm run dev", "j1")
    session.start("Agent", delegates="Review the cart").end(outcome="running", job="a1")
    subagent = "subagent started: Review the cart (id a1)"
    assert session.shown("workspace") == [subagent, "started in background: npm run dev (id j1)"]
    assert session.start("KillShell", stops="j1").end().shown("workspace") == [subagent]
