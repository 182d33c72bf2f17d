"""retone's own method: change only what carries the style.

A slow teacher makes pairs from unpaired text. It finds phrases that stand in for each other across styles
(`phrases`), and searches for the swaps that satisfy an n-gram critic (`teacher`, `critic`). A small student
learns from those pairs, or from real ones, to walk along a sentence and keep, delete or write words
(`network`, `script`). It then makes better pairs itself and learns from them too (`training`). To rewrite, a
narrow search runs the student's exported graph, and the critic picks among its proposals (`search`, `transfer`).
"""
