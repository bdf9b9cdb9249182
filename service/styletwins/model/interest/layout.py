"""Names and sizes that training and serving share."""

ITEM_VECTORS = "item.interest"  # v
ITEM_BIASES = "item.interest_bias"
READING = "interest.reading"  # G: from an item's features to its prior vector
MIXING = "interest.mixing"  # D: from a user's sums, habits and attributes to their query
QUERY_MEAN = "interest.query_mean"  # of the blended queries of the shop's users
QUERY_SPREAD = "interest.query_spread"  # S, where S Sᵀ is their covariance

NEWEST = 2_000  # a user's older events are not read
N_HABITS = 8
CHANNELS = ("short", "long", "push", "habits", "attributes")
SHORT, LONG, PUSH = range(3)
