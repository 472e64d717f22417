"""What a release leaves behind, and the checks that hold later ones to it."""
