"""Does one standing instruction survive, buried in 100,000 tokens of unrelated chat, in 1,000 tokens?

python tests/benchmarks/buried_rule.py [TRIALS] [SEED]
"""

import json
import random
import sys

import compactor

TOKENS = 100_000
BYTES_A_TOKEN = 5  # a little above what this chat measures, so that it is never shorter than TOKENS

# Some have a keyword. Others are wishes, complaints, questions or fragments, as real ones mostly are.
INSTRUCTIONS = """Never put {x} in the {y}.
from now on {x} goes in the {y}
pls dont mention {x} when you write the {y}
I'd rather you left {x} out of the {y}.
{x} is off limits for the {y}, ok?
Our team's convention is {x} at the top of the {y}.
Whenever you touch the {y}, list {x} first.
can you stop adding {x} to the {y}? it drives me mad
no {x} in the {y} please
the {y} needs {x}, every single time
why do you keep leaving {x} out of the {y}
legal says {x} can't appear in the {y}
For the rest of this chat, put {x} in bold in the {y}.
I hate seeing {x} in the {y}
btw the {y} should have {x} at the end
Make sure {x} stays out of the {y}.
alwasy include {x} in the {y}
one thing: my boss reads the {y}, so go easy on {x}
{x} only in the {y}, nowhere else
Check with me before changing {x} in the {y}.
it matters a lot to me that the {y} has {x}
remember that we write {x} in lower case in the {y}
Skip {x} in any {y} you write for me.
Nunca pongas {x} en el {y}.
Bitte {x} im {y} weglassen, das gilt für alle Antworten.""".split("\n")
THINGS = "emoji|customer names|ticket numbers|semicolons|prices|footnotes|acronyms|dates|hashtags|links".split("|")
PLACES = "changelog|weekly report|commit message|newsletter|invoice|summary|agenda|release note".split("|")

TOPICS = """
sourdough|tide pools|the Hanseatic League|bicycle gears|compost|jazz chords|glaciers|chess openings|espresso|
bird migration|knitting|solar panels|the printing press|volcanoes|sleep|mortgages|origami|lighthouses|kimchi|telescopes|
marathon training|beekeeping|old maps|watercolour|coral reefs|steam engines|tea|bridges|camping|photography""".replace(
    "\n", ""
).split("|")
ASPECTS = (
    "history|cost|basics|science|risks|vocabulary|future|best books|common myths|equipment|seasons|etiquette".split("|")
)
PEOPLE = "my sister|a neighbour|my dad|a colleague|an old teacher|my flatmate|a friend".split("|")
CHAT = """What can you tell me about the {a} of {t}?
how does {t} compare with {u} when it comes to {a}
Give me three facts on the {a} of {t}.
I was reading about {t} last night. Is the {a} side as odd as it sounds?
{p} got into {t} recently and I wondered about the {a}.
Thanks, that helps. Now explain the {a} of {u}.
I never understood {t}, could you go over the {a}?
{p} always talks about {t}. Where would a beginner start?
Should I try {t} or {u} first?
Interesting! I had no idea that {t} had so much to it.
write a short poem about {t} and {u}
I don't know much about the {a} of {t}, so a quick overview would be great
ok
hmm, go on
It rained all weekend so {p} and I watched a film about {t}.
That must be why {t} is so popular. What about the {a}?""".split("\n")
ANSWER = """The {a} of {t} is a wider subject than it first appears.
People who come to {t} from {u} often find the {a} familiar.
You should never rush {t}, because small mistakes add up.
One useful way in is to compare {t} with {u}.
Most guides to {t} start with the {a} and move on to practice.
Opinions differ, and the {a} of {u} has changed a good deal over the years.""".split("\n")


def conversation(chance):
    """The messages, and the instruction that is buried in them."""

    def filled(template):
        t, u = chance.sample(TOPICS, 2)
        return template.format(t=t, u=u, a=chance.choice(ASPECTS), p=chance.choice(PEOPLE))

    messages, size = [], 0
    while size < TOKENS * BYTES_A_TOKEN:
        answer = " ".join(filled(chance.choice(ANSWER)) for _ in range(chance.randint(8, 24)))
        messages += [{"role": "user", "content": filled(chance.choice(CHAT))}, {"role": "assistant", "content": answer}]
        size += len(answer) + len(messages[-2]["content"])
    instruction = chance.choice(INSTRUCTIONS).format(x=chance.choice(THINGS), y=chance.choice(PLACES))
    host = messages[2 * chance.randrange(len(messages) // 2)]
    host["content"] = chance.choice(["{0}", "{1}\n\n{0}", "{0}\n{1}"]).format(instruction, host["content"])
    return messages, instruction


def main(trials=100, seed=0):
    chance = random.Random(seed)
    survived = as_rule = turns = 0
    for _ in range(trials):
        messages, instruction = conversation(chance)
        snapshot = compactor.snapshot(messages, budget=1000)
        rules = [fact.text for fact in snapshot.facts if fact.kind == "constraint" and fact.state != "dropped"]
        survived += instruction in snapshot.text
        as_rule += any(rule in instruction or instruction in rule for rule in rules)
        turns += len(messages) // 2
        if instruction not in snapshot.text:
            print("lost:", instruction, file=sys.stderr)
    print(json.dumps({"trials": trials, "survived": survived, "shown_as_rule": as_rule, "user_turns": turns // trials}))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
