"""Each module has an `app` with its commands, and is imported only to run one of them."""
