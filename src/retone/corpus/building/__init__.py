"""Making corpus folders: `prepare` from a raw labelled table, and `fetch` from a public corpus's original files."""
