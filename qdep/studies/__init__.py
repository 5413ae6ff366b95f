"""A file a question, each with its result type."""
