"""Events, items, users and scales, and the one validator for them."""
