"""How strongly a sentence is worded to outlast its turn. The cues are how people phrase wishes in general."""

import re

from compactor.text.cues import Cue, weigh

RULE = 1.0  # from here on a sentence is shown as a rule
PLAIN_RULE = 1.2  # it forbids, requires or prefers in so many words
FIRM_RULE = 1.5

_ALL_OCCASIONS = Cue(
    r"""from (?:now|here|this point) on(?:wards?| out)?, (?:going|moving) forward, henceforth, at all times
    for (?:the )?(?:rest of|remainder of|whole|entire) (?:th\w+ |our )?(?:session|conversation|project|chat)
    for future reference, rule of thumb, hard requirement, how many times do i
    (?:that|this)(?:'?s| is) how we, as a (?:general )?rule, (?:ground|house|golden|hard|one|standing) rules?
    no matter what, under no circumstances?, until i (?:say|tell), unless i, until further notice, whatever you do
    without (?:asking|checking with|my (?:ok|okay|approval|permission|say|go-ahead|sign-off))""",
    clause="""rules?:, constraints?:, in (?:the )?future, in general, next time, whenever you
    (?:every|any) ?time you, when i say""",
    weight=1.6,
)
_ALWAYS = "al+w[ays]{2,3}"
_NOT_A_REPORT = r"(?! (?:mind|\w+(?<!e)ed|saw|knew|got|had|thought|said|seen|been|heard|understood|know)\b)"
_ALWAYS_OR_NEVER = Cue(
    rf"(?:you(?: will|'ll)?|we|shoul?d|must|to) (?:{_ALWAYS}|neve?r){_NOT_A_REPORT}",
    clause=rf"(?:{_ALWAYS}|neve?r){_NOT_A_REPORT}",
    weight=1.0,
)
_FORBIDS = Cue(
    r"""must not, (?<!it )(?<!that )(?<!¶)should not, (?:may|are|is) not (?:to )?be \w+(?:ed|en)
    off[- ]limits, forbidden, prohibited, banned
    a no[- ]go, not (?:allowed|permitted|acceptable|negotiable|an option), non[- ]negotiable, out of bounds
    can not (?:appear|contain|include|change|exceed|be \w+ed), (?:check|confirm) with me, ask (?:me )?(?:first|before)
    (?:i|we) (?:really )?do not (?:want|like|use|allow|do|support|need), (?:is|are) (?:frozen|read[- ]only)
    (?:we|you) can not use, (?:needs?|wait for) my (?:ok|okay|approval|go[- ]ahead|sign-off), nothing (?:gets|goes)
    leave .{1,60}(?:alone|as[- ]is|as it is|untouched|unchanged)
    (?:can|could|would) you (?:please )?¶?(?:not|stop \w+ing|avoid)""",
    clause=r"""do not(?! (?:worry|know|think|see|understand|care|mind|get|have|you|we|they|remember|forget to)\b)
    let'?s (?:not|avoid|never|always), try not to, avoid, no more, (?:stop|quit) \w+ing, refrain
    stay (?:away|out|clear), hands off, steer clear""",
    weight=1.3,
)
_NO_BAN = "idea|problem|worries|way|need|luck|changes?|errors?|output|thanks?|wait|longer|one|just|let'?s|do|not?"
_BARE_BAN = Cue(clause=rf"no (?!(?:{_NO_BAN}|it|i|you|we|th\w+)\b)\w+(?! (?:it|th\w+|an?|is|was|are)\b)", weight=1.2)
_REQUIRES = Cue(
    r"""(?:make sure|ensure) .*(?:before|after|when) you
    must(?! have (?:been|\w+ed)| be (?:an?|some|the|why|what|how|because|\w+ing)\b| mean| say| admit)
    mandatory, (?:has|have|needs?) to (?:stay|remain|keep)
    i(?:'?d| would)? (?:much |really |strongly )?(?:prefer\w*|rather), i (?:hate|dislike|can not stand), my preference
    (?:our|team|house|company|project)(?:'s)? (?:convention|policy|standard|style), we (?:only|use|follow|no longer)
    only want, you only, i(?:'ll| will) (?:\w+ ){1,4}myself, (?<!what )i (?:told|asked) you (?:not|to)""",
    clause=r"""stick (?:to|with), prefer, only(?! (?:the|one|an?|if|thing|\d+|when|\w+(?:ed|s))\b), remember (?:to|that)
    keep(?! (?:\w{2,}(?<!th)ing|at it|in mind|that|this)\b), treat, (?:call|address) me, (?:answer|respond|reply) in""",
    weight=1.2,
)
_EACH_OCCASION = Cue(
    r"""whenever, (?:every|each|any) ?(?:single )?time, (?:no|any)where
    (?:before|after|for|on|with|in) (?:every|each|any), (?:when|before|after) you
    (?:before|after|when) \w+ing, one (?:by one|at a time), by default, defaults? to, everywhere, throughout
    in (?:the )?future, next time, any more, anymore""",
    weight=0.7,
)
_WISHES = Cue(
    r"""should, ought to, supposed to, (?:has|have|needs) to, required, (?:i|we) (?:\w+ )?(?:want|expect|like)
    i'd like, belongs? in, go(?:es)? (?:in|into|under|through), lives? in, stays?, feel free
    (?:matters|important) (?:\w+ ){0,2}to (?:me|us), ideally, we need(?! to| an?)""",
    clause="use, follow, make sure, ensure, be sure, remember, skip, omit, leave, be, go easy",
    weight=0.7,
)
_TERSE = Cue(
    sentence=r"""(?:use|follow)(?! (?:it|that|this|them|up|the \w+ (?:one|option))\b)(?: (?!(?:to|if)\b)\S+){1,6}$
    (?!(?:i|it|th\w+|is|no|if|why|but)\b)\S+(?<!is)(?: \w+(?<! is)(?<! are)(?<! does)(?<! did))?,? ¶?not \w+(?<!ing)\W*$
    (?:\S+ ){1,2}(?:only|throughout|everywhere)\W*$""",
    weight=1.2,
)
# It hints at a rule that was broken, but does not state one.
_REPROACHES = Cue(
    "why (?:did|do|are|were|would)(?: not)? you, you (?:keep|forgot|did not|still), (?:did|does) not your?"
)
_STATES_A_RULE = (_ALL_OCCASIONS, _ALWAYS_OR_NEVER, _FORBIDS, _BARE_BAN, _REQUIRES, _TERSE)
_HINTS = (
    _EACH_OCCASION,
    _WISHES,
    Cue("important:, critical:, nb:", weight=0.7),
    # "Errors should name the file" is about all errors. "The button should be blue" is about one job.
    Cue(
        clause=r"(?!(?:the|this|that|it|i|we|they|you|my|an?|which|then|there|maybe)\b)\w+(?: \w+){0,2} should",
        weight=0.4,
    ),
    Cue(clause=r"(?:every|each|all|any|new) \w+(?: \w+)? (?:needs?|gets?|should|go(?:es)?|ha(?:s|ve) to)", weight=0.4),
    Cue(rf"(?:{_ALWAYS}|never|ever){_NOT_A_REPORT}", weight=0.55),
    Cue(
        r"""instead(?: of)?, rather than, only, except, regardless, consistent\w*, the same, without, at (?:most|least)
        (?:no|not) (?:more|longer) than, (?:under|below|within) \d+, not the""",
        clause="not",
        weight=0.4,
    ),
    Cue(
        """every, each, all, any, your (?:answers|replies|responses), important
        too? (?:much|many|long|big), needs(?! to)""",
        weight=0.3,
    ),
    Cue(
        r"(?:it|that) (?:should(?! not)|needs to), should be (?:updated|replaced|changed|renamed|removed)", weight=-0.4
    ),
)
_DOUBTS = (  # it holds only for now, is unsure, or reports what happens
    Cue(
        r"""for now, for the moment, this (?:time|once), just once, right now, yet, for today
        just (?:tell|explain|answer|check|look|verify|validate|plan), for this one""",
        weight=-1.5,
    ),
    Cue(
        r"""maybe, perhaps, probably, might, i (?:guess|wonder), not sure, seems?, hopefully, whether
        should (?:now|already|work|pass|mean|have (?:been|\w+ed)), should be (?:able|fine|fixed|good|working)""",
        weight=-0.5,
    ),
    Cue(
        r"\w+ (?:always|never|only) (?!is|has)\w+[^s]s, (?:every ?time|whenever) i, but (?:¶i get|¶nothing|¶it)",
        sentence=r"(?:i|we) (?:just |also )?(?:\w+(?<!e)ed|got|thought|ran|saw), wait(?! for), if the",
        weight=-0.6,
    ),
)

# Other languages' plainest words for always, never, must not and from now on. In the middle of a sentence the first
# two mostly report what happens.
_RULE_ABROAD = Cue(
    "désormais, нельзя, ab (?:jetzt|sofort), a partir de a[hg]ora, bitte (?:immer|nie)",
    clause=r"(?:(?:por favor|bitte|y|et|und) )?(?:nunca(?! hab)|jamás|siempre|sempre|toujours|niemals|immer|nooit|"
    r"altijd|nigdy|zawsze|никогда|всегда|keine|não (?:use|faça|mexa)|non \w+ mai|не \w+й|arrête de|ne \w+ jamais)",
    sentence=r"(?<=^ ¶)\w+ (?:siempre|sempre|toujours|immer|altijd|zawsze|всегда)",  # after an imperative
)
_RULE_UNSPACED = "不要|禁止|必须|始终|永远|以后|一律|必ず|常に|今後|ないで|항상|절대|반드시|앞으로|지 ?마"
_HINT_ABROAD = Cue(
    "nunca, siempre, sempre, jamais, toujours, nie, niemals, immer, nooit, altijd, nigdy, zawsze, никогда, всегда"
)
# With no speaker, no pointing and no past, a short statement says how things are done: "prices are in cents".
_PARTICULAR = Cue(
    r"i, i'\w+, me, my, it, it'?s, this, that, that'?s, these, those, there, here, was, were, now, still, \w+ing"
)


def rule_score(text: str) -> float:
    """Of `plain` text. Hints alone never add up to a plain rule."""
    stated = weigh(_STATES_A_RULE, text) or _stated_abroad(text)
    hinted = weigh(_HINTS, text)
    score = stated + hinted if stated >= RULE else min(stated + hinted, PLAIN_RULE - 0.1)
    if score > 0:
        score += weigh(_DOUBTS, text)
    if score < 0.7 and _REPROACHES(text):
        return 0.7
    if score < 0.3 and 15 < len(text) < 90 and not _PARTICULAR(text):
        return 0.3
    return max(score, 0.0)


def _stated_abroad(text: str) -> float:
    return 1.2 if _RULE_ABROAD(text) or re.search(_RULE_UNSPACED, text) else 0.7 * _HINT_ABROAD(text)
