"""retone's own method: change only what carries the style.

Training first finds the words that mark each style, and those that stand in for each other (`study`). A slow teacher
then makes pairs from unpaired text (`teaching`). From those pairs, or from real ones (`learning`), a small `student`
learns to walk along a sentence and keep, delete or write words. To rewrite, a narrow search runs the student's
exported graphs, and a critic and an ear (`judging`) help to pick among its proposals (`rewriting`).
"""
