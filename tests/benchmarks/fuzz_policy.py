"""Fuzz the policy loader, patterns and templates. Anything but a one-line CompactorError is a finding.

    pip install atheris
    python tests/benchmarks/fuzz_policy.py CORPUS_FOLDER -max_total_time=120 -timeout=20 -rss_limit_mb=600

An input that starts with T is a template, one that starts with P is a pattern, and any other is a policy file.
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["compactor.policy", "compactor.gather.extracts", "tomllib", "jinja2"]):
    import tomli_w

    import compactor.policy.template  # noqa: F401
    from compactor.core.errors import CompactorError
    from compactor.hosts import READERS
    from compactor.pack.order import arrange
    from compactor.pack.render import Renderer
    from compactor.pipeline import facts_of, fold
    from compactor.policy.authoring import check_policy, merged
    from compactor.policy.cases import cases_of
    from compactor.policy.load import load_policy
    from compactor.testing import Conversation
    from compactor.testing.policy_tests import transcript_of
    from compactor.transcript.transcript import Transcript

SEEDS = [
    "T{% for s in sections if s.facts %}{{ s.title ~ '-' * 3 }}{{ s.facts[:2] | map(attribute='text') | join(',') }}"
    "{% set a, b = loop.index % 2, {'k': [1]} %}{{ a if a is defined else b | length + 1 }}{% endfor %}",
    r"P(?ix)\b(?P<key>OPS-\d{1,4})+ (?P<text>[^\s]*?)(?<=a|b)(?P<secret>x)?$",
    'extends = "coding"\nprotected = ["a/**"]\ninvariant = [{ id = "goal-survives", enabled = false }]',
    'tiers = { t = 1 }\nbudget.bytes = 900\n[[extract]]\nid = "a"\nkind = "t"\nfrom = "tool"\ntools = ["r*"]\n'
    'record = "result.id"\nkeep = ["arguments.*.0"]\nlatest = 1\nclosed_by = [{ from = "user", related = "words" }]',
    '[tiers]\ngoal = 1\n[[test]]\nname = "t"\nbudget = 99\nshows = ["a"]\n'
    'messages = [{ user = "a" }, { tool = "t", arguments = { a = 1979-05-27 }, result = { b = inf } }]',
]
CHAT = Conversation().user("Fix OPS-1 a now.").tool("refund", {"a": [1]}, {"id": "r"}).agent("Done.").user("Thanks.")
EVENTS = list(Transcript(CHAT.records, READERS).events())


def as_policy(data):
    text = data[1:].decode(errors="replace")
    if data.startswith(b"T"):
        return tomli_w.dumps({"tiers": {"goal": 1}, "template": text}).encode()
    if data.startswith(b"P"):
        extract = {"id": "a", "kind": "t", "from": "user", "pattern": text}
        return tomli_w.dumps(
            {"tiers": {"t": 1}, "extract": [extract], "redact": [{"id": "a", "pattern": text}]}
        ).encode()
    return data


def exercise(path, data):
    path.write_bytes(as_policy(data))
    try:
        policy = load_policy(path)
        check_policy(policy)
        tomli_w.dumps(merged(policy))
        for events in [EVENTS, *(transcript_of(case, policy).events() for case in cases_of(policy))]:
            facts = facts_of(fold(events, policy), policy)
            assert "\x1b" not in Renderer(policy, 1).body(arrange(facts, policy).steps)
    except CompactorError as error:
        assert len(str(error).splitlines()) == 1


def main():
    corpus = Path(sys.argv[1])
    corpus.mkdir(exist_ok=True)
    for number, seed in enumerate(SEEDS):
        (corpus / f"seed-{number}").write_text(seed)
    with tempfile.TemporaryDirectory() as project:
        path = Path(project, ".compactor", "policy.toml")
        path.parent.mkdir()
        atheris.Setup(sys.argv, lambda data: exercise(path, data))
        atheris.Fuzz()


if __name__ == "__main__":
    main()
