"""What a benchmark's rows show about its growth, beyond the verdict rule. Pure.

The ladder acts on it while measuring, and the verdict states it afterwards, from the same rows.
"""
