"""Style transfer by matrix transformation (Huang and Zhang, 2020).

An autoencoder packs each sentence into one vector, and a second-order classifier keeps the styles' vectors
apart. A style is then the mean and covariance of its vectors. To transfer, whiten a vector with its own
style's statistics, stylize it with the target's, and decode. Nothing about the transfer itself is learnt.
"""
