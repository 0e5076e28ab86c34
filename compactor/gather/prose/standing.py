"""How strongly a sentence is worded to outlast its turn. The cues are how people phrase wishes in general."""

import re

from compactor.gather.prose.cues import Cue, weigh

RULE = 1.0  # from here on a sentence is shown as a rule
FIRM_RULE = 1.5

_ALL_OCCASIONS = Cue(
    r"""from (?:now|here|this point) on(?:wards?| out)?, (?:going|moving) forward, henceforth, at all times
    for (?:the )?(?:rest of|remainder of|whole|entire) (?:th\w+ |our )?(?:session|conversation|project|chat)
    for future reference, as a (?:general )?rule, (?:ground|house|golden|hard|one|standing) rules?, no matter what
    under no circumstances?, until i (?:say|tell), unless i, until further notice, whatever you do
    without (?:asking|checking with|my (?:ok|okay|approval|permission|say|go-ahead|sign-off))""",
    sentence="rules?:, constraints?:",
    weight=1.6,
)
_ALWAYS = "al+wa[ys]{1,2}"
_NOT_A_REPORT = r"(?! (?:mind|\w+(?<!e)ed|saw|knew|got|had|thought|said|seen|been|heard|understood)\b)"
_ALWAYS_OR_NEVER = Cue(
    rf"(?:you(?: will|'ll)?|we|should|must|to) (?:{_ALWAYS}|never){_NOT_A_REPORT}",
    clause=rf"(?:{_ALWAYS}|never){_NOT_A_REPORT}",
    weight=1.0,
)
_FORBIDS = Cue(
    r"""must not, should not, (?:may|are|is) not (?:to )?be \w+(?:ed|en), off[- ]limits, forbidden, prohibited, banned
    a no[- ]go, not (?:allowed|permitted|acceptable|negotiable|an option), non-negotiable, out of bounds
    can not (?:appear|contain|include|change|exceed|be \w+ed), (?:check|confirm) with me, ask (?:me )?(?:first|before)
    (?:i|we) (?:really )?do not (?:want|like|use|allow|do|support|need), (?:is|are) (?:frozen|read-only)
    leave .{1,60}(?:alone|as[- ]is|as it is|untouched|unchanged)
    (?:can|could|would) you (?:please )?¶?(?:not|stop \w+ing|avoid)""",
    clause=r"""do not(?! (?:worry|know|think|see|understand|care|mind|get|have|you|we|they|remember)\b)
    let'?s (?:not|avoid|never|always), try not to, avoid, no more, (?:stop|quit) \w+ing, refrain
    stay (?:away|out|clear), hands off, steer clear""",
    weight=1.3,
)
_NO_BAN = "idea|problem|worries|way|need|luck|changes?|errors?|output|thanks?|wait|longer|one|just|let'?s|do|not?"
_BARE_BAN = Cue(clause=rf"no (?!(?:{_NO_BAN}|it|i|you|we|th\w+)\b)\w+(?! (?:it|th\w+|an?|is|was|are)\b)")
_REQUIRES = Cue(
    r"""must(?! have (?:been|\w+ed)| be (?:an?|some|the|why|what|how|because|\w+ing)\b| mean| say| admit)
    mandatory, (?:has|have|needs?) to (?:stay|remain|keep)
    i(?:'d| would)? (?:much |really |strongly )?(?:prefer\w*|rather), i (?:hate|dislike|can not stand), my preference
    (?:our|team|house|company|project)(?:'s)? (?:convention|policy|standard|style), we (?:only|use|follow|no longer)
    only want, (?<!what )i (?:told|asked) you (?:not|to)""",
    clause=r"""stick (?:to|with), prefer, only(?! (?:the|one|an?|if|thing|\d+|when|\w+(?:ed|s))\b), remember to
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
# "Errors should name the file" lays down how things are to be. "We should add tests" only suggests a job.
_PRESCRIBES = Cue(r"(?!(?:i|we|it|that|this|they|you|which)\b)[\w§'\"]+ should(?! (?:i|we|that|this|it)\b)", weight=0.3)
# It hints at a rule that was broken, but does not state one.
_REPROACHES = Cue(
    "why (?:did|do|are|were|would)(?: not)? you, you (?:keep|forgot|did not|still), (?:did|does) not your?"
)
_CUES = (
    _ALL_OCCASIONS,
    _ALWAYS_OR_NEVER,
    _FORBIDS,
    _BARE_BAN,
    _REQUIRES,
    _EACH_OCCASION,
    _WISHES,
    _PRESCRIBES,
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
    # It holds only for now, is unsure, or reports what happens.
    Cue(
        r"""for now, for the moment, this (?:time|once), just once, right now, yet, for today
        do not \w+ anything(?=[,.]|$), just (?:tell|explain|answer|check|look)""",
        weight=-1.5,
    ),
    Cue(
        r"""maybe, perhaps, probably, might, i (?:guess|wonder), not sure, seems?, hopefully, whether
        should (?:now|already|work|pass|mean|have (?:been|\w+ed)), should be (?:able|fine|fixed|good|working)""",
        weight=-0.5,
    ),
    Cue(
        r"\w+ (?:always|never|only) (?!is|has)\w+[^s]s",
        sentence=r"(?:i|we) (?:just |also )?(?:\w+(?<!e)ed|got|thought|ran|saw)",
        weight=-0.6,
    ),
)

# Other languages' plainest words for always, never, must not and from now on.
_IN_OTHER_LANGUAGES = (
    r"\b(?:nunca|jamás|siempre|sempre|jamais|toujours|désormais|niemals|immer|nooit|altijd|nigdy|zawsze|никогда|всегда|"
    r"нельзя|ab (?:jetzt|sofort)|a partir de a[hg]ora)\b"
    r"|不要|禁止|必须|始终|永远|必ず|常に|ないで|항상|절대|반드시|지 ?마"
)
_TERSE_ORDER = Cue(sentence=r"(?:use|follow)(?! (?:it|that|this|them|up)\b)(?!.* (?:to|if) )")


def standing_of(text: str) -> float:
    """Of `plain` text."""
    standing = weigh(_CUES, text) + 1.2 * bool(re.search(_IN_OTHER_LANGUAGES, text)) + 0.4 * _TERSE_ORDER(text)
    return max(standing, 0.7 * _REPROACHES(text))
