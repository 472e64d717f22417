"""Keeps the knowledge store in step with folders on the server."""
