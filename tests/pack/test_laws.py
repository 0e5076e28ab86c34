"""The laws of packing, checked on the final text."""

from hypothesis import given, settings
from hypothesis import strategies as st

from compactor.core.cap import Cap
from compactor.core.facts import Fact
from compactor.pack.budget import SizeLimit
from compactor.pack.fit import pack
from compactor.pack.order import WORTHLESS
from compactor.pack.render import Renderer
from compactor.pack.report import report_facts, report_invariants
from compactor.pack.tokens import TokenCounter
from compactor.policy.load import load_policy
from compactor.policy.models import Budget

CODING = load_policy("coding")
WORDS = st.sampled_from(
    ["cart", "total", "never", "rounds", "größe", "税金", "🙂", "##", '"', "<|endoftext|>", "x" * 30]
)
laws = settings(max_examples=60)


@st.composite
def fact_lists(draw):
    """Each fact starts with a mark of its own, so that it can be found in the text."""
    facts = []
    for number in range(draw(st.integers(0, 30))):
        words = [f"[{number}]", *draw(st.lists(WORDS, min_size=1, max_size=25))]
        brief = " ".join(words[:3]) + "…" if len(words) > 6 and draw(st.booleans()) else ""
        kind, worth = draw(st.sampled_from(list(CODING.tiers))), draw(st.floats(0, 1))
        facts.append(Fact(kind, str(number), "user", number, " ".join(words), worth, brief, quoted=True))
    return facts


def packed(facts, budget, cap=None):
    policy = CODING.model_copy(update={"budget": budget})
    result = pack(facts, policy, Renderer(policy, 1), SizeLimit(budget, cap))
    return result.text, report_facts(facts, result, policy), report_invariants(result, policy)


def marks(text, facts):
    return {fact.key for fact in facts if f"[{fact.key}]" in text}


def covered(facts, invariant):
    of_kind = [fact for fact in facts if fact.kind == invariant.kind and fact.worth >= WORTHLESS]
    return sorted(of_kind, key=lambda fact: -fact.worth)[: invariant.top]


def fact(kind, text, worth=0.5, owner="user", **fields):
    return Fact(kind, text, owner, 1, text, worth, quoted=True, **fields)


@laws
@given(
    fact_lists(), st.integers(1, 600), st.integers(1, 3000), st.integers(1, 3000), st.sampled_from(["bytes", "utf-16"])
)
def test_the_text_fits_every_limit(facts, tokens, size, cap, unit):
    text, _, _ = packed(facts, Budget(tokens=tokens, bytes=size), Cap(cap, unit))
    assert TokenCounter()(text) <= tokens
    assert len(text.encode()) <= size
    assert (len(text.encode()) if unit == "bytes" else len(text.encode("utf-16-le")) / 2) <= cap


@laws
@given(fact_lists(), st.integers(1, 3000))
def test_an_invariant_holds_exactly_when_its_facts_are_shown_in_its_form(facts, size):
    text, _, reports = packed(facts, Budget(bytes=size))
    for invariant, report in zip(CODING.invariant, reports, strict=True):
        is_met = all(
            f.text in text or (invariant.form == "brief" and f.brief and f.brief in text)
            for f in covered(facts, invariant)
        )
        assert (report.status == "held") == is_met
        assert is_met or not text or invariant.id in text or text.endswith("is broken.")


@laws
@given(fact_lists(), st.integers(1, 3000))
def test_covered_facts_come_first_and_then_the_higher_tiers(facts, size):
    text, _, _ = packed(facts, Budget(bytes=size))
    required = {f.key for invariant in CODING.invariant for f in covered(facts, invariant)}
    shown = marks(text, facts)
    if shown - required:
        assert required <= shown
        others = [f for f in facts if f.key not in required and f.worth >= WORTHLESS]
        lowest_shown = max(CODING.tiers[f.kind] for f in others if f.key in shown)
        assert all(CODING.tiers[f.kind] >= lowest_shown for f in others if f.key not in shown)


@laws
@given(fact_lists(), st.integers(40, 300), st.integers(0, 600))
def test_only_invariants_grow_it_past_the_target(facts, target, spare):
    text, _, _ = packed(facts, Budget(tokens=target, ceiling=target + spare))
    assert TokenCounter()(text) <= target + spare
    if TokenCounter()(text) > target:
        assert marks(text, facts) <= {f.key for invariant in CODING.invariant for f in covered(facts, invariant)}


@laws
@given(fact_lists(), st.integers(1, 3000), st.integers(0, 300))
def test_a_larger_budget_never_loses_a_fact(facts, size, more):
    small, large = (packed(facts, Budget(bytes=limit))[0] for limit in (size, size + more))
    assert marks(small, facts) <= marks(large, facts)


@laws
@given(fact_lists(), st.integers(1, 3000))
def test_the_report_says_what_the_text_shows_and_nothing_is_lost_silently(facts, size):
    text, reports, _ = packed(facts, Budget(bytes=size))
    assert text == packed(facts, Budget(bytes=size))[0]
    assert all((report.text in text) == (report.state != "dropped") for report in reports)
    assert all(text.count(f"[{f.key}]") <= 1 for f in facts)
    left_out = sum(report.reason == "no room" for report in reports)
    assert not text or not left_out or f"\n{left_out} fact" in text or "No fact fits" in text


@laws
@given(fact_lists())
def test_with_room_to_spare_only_the_worthless_are_dropped(facts):
    text, _, _ = packed(facts, Budget(bytes=100_000))
    assert all((f.text in text) == (f.worth >= WORTHLESS) for f in facts)


def test_invariants_grow_the_snapshot_up_to_the_ceiling():
    rules = [fact("constraint", f"Never touch the folder called area{number}.") for number in range(20)]
    text, _, reports = packed(rules, Budget(tokens=100, ceiling=400))
    assert all(rule.text in text for rule in rules)
    text, _, reports = packed(rules, Budget(tokens=100, ceiling=150))
    assert (reports[0].id, reports[0].status) == ("rules-survive", "broken")
    assert "compactor explain" in text


def test_within_a_tier_worth_for_its_size_decides():
    long, short = fact("remark", "word " * 30 + "end", 0.5), fact("remark", "the cache is per user", 0.4)
    text, _, _ = packed([long, short], Budget(bytes=310))
    assert short.text in text
    assert long.text not in text


def test_a_fact_within_another_is_shown_once_and_meets_its_invariant():
    choice, goal = fact("decision", "in whole cents"), fact("goal", "Add tax, in whole cents.")
    text, reports, invariants = packed([choice, goal], Budget(bytes=1000))
    assert text.count(choice.text) == 1
    assert [report.state for report in reports] == ["kept", "kept"]
    assert all(invariant.status == "held" for invariant in invariants)


def test_a_rule_stays_among_the_instructions_though_the_goal_quotes_it():
    rule, goal = fact("constraint", "leave the schema alone"), fact("goal", "Add tax, but leave the schema alone.")
    assert '## Instructions the user gave\n- "leave the schema alone"' in packed([rule, goal], Budget(bytes=1000))[0]


def test_a_users_rule_never_hides_in_the_agents_words():
    rule, note = fact("constraint", "use tabs"), fact("note", "I would not use tabs here", owner="agent")
    assert '- "use tabs"' in packed([rule, note], Budget(bytes=1000))[0]


def test_part_of_a_word_is_not_a_repeat():
    text, _, _ = packed([fact("remark", "see OPS-1"), fact("remark", "see OPS-12")], Budget(bytes=1000))
    assert '"see OPS-1"' in text
