"""The closed word classes of both languages, and what they ask of an edit."""
