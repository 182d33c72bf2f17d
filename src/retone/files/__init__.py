"""Rewriting files, folders, pipes and dataframes."""

from retone.files.api import rewrite_file, rewrite_frame
from retone.files.summary import Summary

__all__ = ["Summary", "rewrite_file", "rewrite_frame"]
