"""Judges, metrics and reports, for a model or for any folder of outputs."""
