"""Adaptive style embedding (Kim and Sohn, 2020).

A Transformer packs a sentence into one vector, and another rebuilds it from that vector plus its style's embedding.
The embeddings are learnt apart, as a classifier: a vector's product with its own style's should be the highest. To
transfer, move the vector some way along the line from the source's embedding to the target's.
"""
