"""AdaBoost in plain Python: slow, obvious, and written from the rules in docs/algorithms.md.

It imports nothing of the product, and not even NumPy.
"""
