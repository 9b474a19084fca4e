"""A run's losses, as a table and as a picture."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure


@dataclass
class Losses:
    """For one answer, in nats."""

    steps: list[float]
    validation: dict[int, float]


def write_curve(losses: Losses, run: Path) -> None:
    rows = [f'{step},{loss},{losses.validation.get(step, "")}\n' for step, loss in enumerate(['', *losses.steps])]
    (run / 'loss.csv').write_text('step,training,validation\n' + ''.join(rows))
    if not losses.steps:
        return
    figure = Figure(figsize=(7, 4), layout='constrained')
    axes = figure.subplots()
    steps, window = np.arange(1, len(losses.steps) + 1), max(1, len(losses.steps) // 20)
    axes.plot(steps, losses.steps, color='#0a62c9', alpha=0.15)
    smooth = np.convolve(losses.steps, np.ones(window) / window, 'valid')
    axes.plot(steps[window - 1 :], smooth, color='#0a62c9', label='training')
    if losses.validation:
        axes.plot(list(losses.validation), list(losses.validation.values()), 'o-', color='#b45309', label='validation')
    axes.set(xlabel='step', ylabel='loss for one answer', title=run.name, ylim=(0, None))
    axes.legend()
    figure.savefig(run / 'loss.png')
