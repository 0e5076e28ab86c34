"""Reading prose: what was typed, its sentences, and what each sentence is doing. Nothing here has state."""
