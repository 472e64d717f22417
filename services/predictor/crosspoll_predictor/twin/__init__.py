"""The twin: a language model that is asked what the person needs, when something changes."""
