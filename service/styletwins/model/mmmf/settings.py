"""What a fit may use. Regularisation and calibration are not settings: they are fitted."""

from dataclasses import dataclass

from styletwins.model.mmmf.layout import FACTORS


@dataclass(frozen=True)
class TasteSettings:
    factors: int = FACTORS  # from 0, which leaves biases and thresholds, to FACTORS
    sweeps: int = 12
    touch_rank: int = 96  # how many features describe who touched what
    prior_means: bool = True
    biases: bool = True
    hold_out: bool = True  # without it or an earlier fit, the calibration is a default
    threads: int = 2  # results do not depend on it
    seed: int = 0


DEFAULT = TasteSettings()
ZERO_PRIOR_MEANS = TasteSettings(prior_means=False)
# The paper's model: no biases, no prior means, one norm penalty, and nearly free thresholds.
PLAIN = TasteSettings(prior_means=False, biases=False)
LIGHT = TasteSettings(sweeps=2, touch_rank=32, hold_out=False)
