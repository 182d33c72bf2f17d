"""Reading corpora from folders, tables and Python values."""
