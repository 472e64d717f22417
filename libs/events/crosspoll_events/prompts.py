"""The versions of the analyst's prompts, and their trials."""
