"""What the answers on one topic teach: whether it is wanted, and when."""
