"""The `crosspoll` command, and the local stack that it runs."""
