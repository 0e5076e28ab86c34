"""How likely a sentence is to be one that a successor needs: a logistic model over a few plain features.

`tests/benchmarks/fit.py` fits the weights. Truthfulness is not left to them: callers age out what would mislead.
"""

from math import exp

Features = dict[str, float]

AGENT_WEIGHTS: Features = {
    "bias": -1.6,
    "is next step": 1.4,
    "is nested": -0.3,
    "is listed": -0.1,
    "contrasts": 0.5,
    "justifies": -0.1,
    "explains": 0.3,
    "gives a reason": -0.1,
    "looks ahead": 0.3,
    "log messages ago": -0.3,
    "log turns ago": 0.0,
    "ends its turn": -0.5,
    "leads a report of edits": -0.1,
    "is the last word": 0.5,
    "log place": -0.3,
    "log words": 0.6,
    "names something": 0.1,
}


def likelihood(features: Features, weights: Features) -> float:
    return 1 / (1 + exp(-sum(weights.get(name, 0) * value for name, value in features.items())))


def worth_together(worths: list[float]) -> float:
    """Sentences of one passage partly say the same."""
    return min(0.8, 0.4 * max(worths) + 0.6 * sum(worths))


def share_of_worth(part: list[float], whole: list[float]) -> float:
    return min(0.85, worth_together(part) / (worth_together(whole) or 1))
