"""A policy's own patterns."""

from compactor.policy.models import Policy
from compactor.redact import Redactor


def redactor_for(policy: Policy) -> Redactor:
    return Redactor()
