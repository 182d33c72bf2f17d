"""The cross-aligned autoencoder (Shen, Lei, Barzilay and Jaakkola, 2017).

A GRU packs a sentence's content into a code, and another generates from the code and a style's vector. For each
style, a discriminator tries to tell the generator's hidden states on real sentences from those on sentences that
were transferred into that style, and the autoencoder learns to make the two alike.
"""
