"""DeleteOnly (Li, Jia, He and Liang, 2018).

Phrases that are far commoner in one style than in the others are its markers. A GRU learns to rebuild a sentence from
its other words and its style's vector. To transfer, delete the markers and give it the target style's vector.
"""
