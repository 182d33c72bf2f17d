"""Quick opinions of a sentence's style and fluency."""
