"""How likely a sentence is to be one that a successor needs: a logistic model over a few plain features.

`tests/benchmarks/fit.py` fits the weights. Truthfulness is not left to them: callers age out what would mislead.
"""

from math import exp

Features = dict[str, float]

USER_WEIGHTS: Features = {
    "bias": -1.7,
    "standing": 0.7,
    "is request": -0.2,
    "is lead-in": -0.6,
    "corrects the agent": 0.5,
    "negates": 0.4,
    "opens the work": 0.8,
    "on topic": 0.1,
    "log words": 0.9,
    "log place": -0.5,
    "log turns ago": -0.4,
}
AGENT_WEIGHTS: Features = {
    "bias": -2.3,
    "is next step": 1.8,
    "is nested": -0.4,
    "is listed": -0.2,
    "narrates": 0.2,
    "explains": 0.6,
    "gives a reason": 0.2,
    "looks ahead": 0.3,
    "log messages ago": -0.7,
    "log turns ago": -0.3,
    "ends its turn": 0.6,
    "log place": -0.4,
    "log words": 1.0,
    "names something": 0.2,
    "on topic": -0.5,
}


def likelihood(features: Features, weights: Features) -> float:
    return 1 / (1 + exp(-sum(weights.get(name, 0) * value for name, value in features.items())))
