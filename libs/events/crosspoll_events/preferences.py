"""What plugins and cards show of a person's taste, and what is learned from it."""
