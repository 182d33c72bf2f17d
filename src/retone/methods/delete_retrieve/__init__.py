"""DeleteAndRetrieve (Li, Jia, He and Liang, 2018).

As in DeleteOnly, a sentence is split into style markers and content. A GRU learns to rebuild it from the two. To
transfer, take the markers of the target style's sentences that are nearest in content, decode with each set, and
keep the output that a language model of the target style likes best.
"""
