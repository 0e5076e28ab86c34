"""Working on text: sentences, Markdown, pastes, paths and redaction. Nothing here has state or touches the disk."""
