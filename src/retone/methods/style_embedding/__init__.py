"""The style-embedding model (Fu, Tan, Peng, Zhao and Yan, 2018).

A GRU packs a sentence into a code, and another rebuilds it from the code and a learnt vector for its style. A
classifier learns to tell the style from the code, while the encoder learns to leave it unsure. To transfer, decode
the code with another style's vector.
"""
