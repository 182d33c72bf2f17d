"""Text in, the same text out: tokens, sentences, protected spans and edits. Pure functions, no torch."""
