"""Rewriting files as they are, in flat memory: text, Markdown and tables."""
