"""The runtime that every service runs on. It holds no business rule."""
