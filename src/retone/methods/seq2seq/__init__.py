"""What the methods that write each sentence anew have in common.

Each trains a `Network` in a `Rebuilding` task, and rewrites through a `Writer`. A batch holds sentences of one
length, as word ids [batch, length] that stay on the CPU until the network embeds them.
"""
