"""Compare methods and settings on one corpus, in two stages that need not share a machine.

`plan` lists the runs. `runs` trains each and keeps a `record`. `results` scores those, and `report` presents them.
"""
