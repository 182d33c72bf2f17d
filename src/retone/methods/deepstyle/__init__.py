"""Style transfer with stylized embeddings (Wang, Lin and Yang, 2021).

Words and style labels are the nodes of one graph, and random walks over it place both in one space. A Transformer
reads a sentence through those vectors, and an LSTM with attention writes it again, told a label's vector at each
step. Trained on that alone it learns to copy, so the words that lie near the sentence's own label are hidden from
the encoder: the decoder must take them from the label, and another label gives other words.
"""
