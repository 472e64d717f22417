"""The rails: decides whether and when a prediction may interrupt the person."""
