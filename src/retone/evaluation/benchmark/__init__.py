"""Compare methods and settings on one corpus, in two stages that need not share a machine.

`plan` lists the runs. `runs` trains each and keeps what it writes. `results` scores that, and `report` presents it.
"""
