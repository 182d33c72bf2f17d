"""From the student's proposals and the judges' opinions to a rewrite and its confidence."""
