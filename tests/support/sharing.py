"""Which tests run in the same worker, and in what order."""

import pytest

# The longest come first, so that no worker is left alone with one at the end.
ORDER = ("chaos/test_runs", "deploy", "browser", "e2e/research", "e2e", "models", "integration")
# Each has servers of its own, which start once.
KEPT_TOGETHER = ("deploy", "browser", "e2e/research")


def share_out(items, root):
    """A file stays whole, and goes with the others that need the same costly fixture."""
    files = {}
    for item in items:
        files.setdefault(item.path, []).append(item)
    groups = {}
    for path, tests in files.items():
        fixtures = {name for test in tests for name in test.fixturenames}
        group = _group(path.as_posix().removeprefix(f"{root.as_posix()}/"), fixtures)
        groups.setdefault(group, []).extend(tests)
        for test in tests:
            test.add_marker(pytest.mark.xdist_group(group))
    items[:] = [test for group in sorted(groups, key=_turn) for test in groups[group]]


def _group(file, fixtures):
    for folder in KEPT_TOGETHER:
        if file.startswith(f"{folder}/"):
            return folder
    if file.startswith("e2e/") and "stack" in fixtures:
        return "e2e"
    return "models" if "local_models" in fixtures else file


def _turn(group):
    turn = next((n for n, start in enumerate(ORDER) if group.startswith(start)), len(ORDER))
    return turn, group
