"""From what was said to rules, decisions and the goal: a pure function of the utterances and the nominations."""
