from tests.gather.session import Session


def test_jobs_are_listed_until_they_end():
    session = Session().background("cd web && npm run dev", "j1")
    session.start("Agent", delegates="Review the cart").end(outcome="running", job="a1")
    subagent = "subagent started: Review the cart (id a1)"
    assert session.shown("workspace") == [subagent, "started in background: npm run dev (id j1)"]
    assert session.start("KillShell", stops="j1").end().shown("workspace") == [subagent]


def test_a_job_that_is_killed_by_name_has_ended():
    session = Session().background("npm run dev", "j1").background("redis-server", "j2").run("pkill -f 'npm run'")
    assert session.shown("workspace") == ["started in background: redis-server (id j2)"]


def test_a_slow_search_is_no_job():
    assert Session().background("rg total /", "j1").shown("workspace") == []


def test_a_cut_list_says_how_many_are_left():
    session = Session()
    for number in range(15):
        session.background(f"./shard {number}", f"j{number}")
    texts = [fact.text for fact in session.facts("workspace") if not fact.minor]
    assert texts == ["3 more started earlier, with no end reported", *(f"./shard {n}" for n in range(3, 15))]


def test_an_old_job_says_how_old_it_is():
    session = Session().background("npm run dev", "j1")
    for _ in range(100):
        session.run("ls")
    assert session.shown("workspace") == ["started in background: npm run dev (id j1; 100 steps ago)"]
