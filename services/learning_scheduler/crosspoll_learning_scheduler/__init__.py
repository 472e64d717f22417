"""When learning runs, under which safeguards, and what to ingest."""
