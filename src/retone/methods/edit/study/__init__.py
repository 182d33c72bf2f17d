"""What training finds out about a corpus's words."""
