"""Interest: would the user look at this item now? See docs/ranking-model.md.

`serving.Interest` needs numpy and numba only; `fitting.InterestTrainer` makes its arrays.
"""
