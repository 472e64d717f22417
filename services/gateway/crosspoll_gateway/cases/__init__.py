"""Questions on their way to the analyst, and cases on their way back."""
