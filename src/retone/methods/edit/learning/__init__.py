"""What is learnt from pairs: the student, its phrasebook and its taste."""
