"""Filling an empty log from an export or a backup."""
