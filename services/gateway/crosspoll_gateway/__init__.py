"""The HTTP API. It logs what people ask for, and reads the views that services publish."""
