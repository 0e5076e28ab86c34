"""The words with which a user agrees, as patterns for text in lower case."""

# "Correct the name" agrees to nothing, so that word counts only on its own.
YES = (
    r"(?:y|yes|yeah|yep|yup|sure|agreed?|absolutely|sounds good|lgtm|correct(?! \w)"
    r"|s[ií]|ja|oui|да|はい|好|是|네|응)"
)
GO_AHEAD = r"(?:go ahead|go for it|proceed|do (?:it|that|so))"
