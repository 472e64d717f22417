"""The rules that are useful on day one. `pyproject.toml` registers them like any plugin's."""
