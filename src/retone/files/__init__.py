"""Rewriting files and pipes, in flat memory."""
