"""Learns taste, workflow chains and how far it may act."""
