"""From events to facts: a fold over a bounded state, with a module for each kind of fact."""
