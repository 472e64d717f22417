"""Takes an approved card to the right device, and sees it through to its outcome."""
