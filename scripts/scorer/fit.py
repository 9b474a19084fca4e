"""Fits the scorer's logistic regressions to the examples that collect.ts has written, and prints them as TypeScript."""

import json
import sys
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

Table = dict[str, Tensor]


@dataclass
class Recipe:
    table: str
    features: list[str]
    truth: str
    decay: float
    # The regions of one query compete, and the one that fits best should win.
    ranks: bool = False
    # The output of an earlier regression, which this one is added to.
    offset: str = ''
    # Its bias is fitted again, on the regions that would get a name in tasks.
    is_calibrated: bool = False


def wording_of(picture: str) -> list[str]:
    return [f'{picture}.{one}' for one in ['aboveMean', 'aboveRival', 'aboveBackground', 'belowKin', 'kinship']]


EDGES = ['shapeEdge', 'colorEdge', 'openEdge', 'inFront', 'behind', 'raggedness', 'innerShape', 'innerGaps']
MERGING = ['rules', 'lifetime', 'isSegment']
PLACE = ['size', 'fill', 'tallness', 'cutSides', 'hasDepth', 'ground', 'groundMix', 'wall', 'wallMix']
SEGMENTS = ['inSegment', 'ofSegment', 'inOtherSegments']
METRES = ['width', 'height', 'depthSpread', 'lift', 'flatness']
EXCESS = ['overWide', 'overHigh', 'largeGroundMix']
NAME = ['specificity', 'color', 'exactColor', 'tooLarge', 'tooSmall']
POOLED = ['objectness', *PLACE, *SEGMENTS, *METRES, *EXCESS, *wording_of('pooled'), 'belowBest', *NAME]
CROPPED = [
    'rank',
    'objectness',
    'size',
    'cutSides',
    *EXCESS,
    'pooled.aboveMean',
    'crop.logit',
    *wording_of('crop'),
    *wording_of('own'),
    'noun.aboveMean',
    'noun.aboveRival',
    'noun.kinship',
    *NAME,
]

# Most names that users give are of a thing in plain view. The examples have far more that are absent, or tiny.
ABSENT_SHARE_OF_TASKS = 0.1
MIN_SHOWN_SHARE = 0.005

RECIPES = {
    'objectness': Recipe('shapes', [*EDGES, *MERGING, *PLACE, *SEGMENTS, *METRES, *EXCESS], 'trueFit', 1e-4),
    'rank': Recipe('patches', POOLED, 'trueFit', 2e-4, ranks=True),
    'label': Recipe('labels', ['objectness', 'size', *wording_of('pooled')[:3]], 'isRight', 1e-3),
    'fit': Recipe('crops', CROPPED, 'trueFit', 5e-3, ranks=True),
    'score': Recipe('crops', CROPPED, 'isRight', 5e-3, is_calibrated=True),
    'evidence': Recipe('opinions', ['saysYes', 'prefersIt', 'shapeFit'], 'isRight', 1e-3, offset='score'),
}


def read(paths: list[Path]) -> Table:
    rows = [json.loads(line) | {'world': path.name} for path in paths for line in path.read_text().splitlines()]
    table = {name: torch.tensor([float(row[name]) for row in rows]) for name in rows[0].keys() - {'query', 'world'}}
    queries: dict[object, int] = {}
    keys = [(row['world'], row['view'], row.get('query')) for row in rows]
    return table | {'query': torch.tensor([queries.setdefault(key, len(queries)) for key in keys])}


@dataclass
class Regression:
    features: list[str]
    weights: Tensor
    bias: Tensor
    low: Tensor
    high: Tensor

    def log_odds(self, table: Table) -> Tensor:
        values = torch.stack([table[name] for name in self.features], 1)
        return values.clamp(self.low, self.high) @ self.weights + self.bias

    def source(self) -> str:
        columns = [[float(f'{value:.3g}') for value in one.tolist()] for one in (self.weights, self.low, self.high)]
        return json.dumps(
            {'bias': round(float(self.bias), 2), 'terms': list(zip(self.features, *columns, strict=True))}
        )


def ranking_loss(logits: Tensor, fits: Tensor, weights: Tensor, queries: Tensor) -> Tensor:
    def shares(values: Tensor) -> Tensor:
        return values / (torch.zeros(len(queries)).index_add(0, queries, values)[queries] + 1e-9)

    wanted = shares(fits**4) * (fits > 0.3)
    return -(wanted * torch.log(shares(weights * logits.clamp(-20, 20).exp()) + 1e-9)).sum()


def task_weights(table: Table) -> Tensor:
    """For one example of each name, so that together they are like the names of tasks."""
    is_shown = table['shownShare'] >= MIN_SHOWN_SHARE
    is_absent = table['shownShare'] == 0
    absent_odds = ABSENT_SHARE_OF_TASKS / (1 - ABSENT_SHARE_OF_TASKS)
    return is_shown + is_absent * absent_odds * is_shown.sum() / is_absent.sum()


def calibration_of(log_odds: Tensor, table: Table) -> Tensor:
    """What to add, so that the best region for a name is right as often as it says."""
    queries = table['query']
    best = (
        log_odds == torch.zeros(len(queries)).scatter_reduce(0, queries, log_odds, 'amax', include_self=False)[queries]
    )
    weights = task_weights({'shownShare': table['shownShare'][best]})
    shifts = torch.linspace(-3, 3, 601)
    errors = (torch.sigmoid(log_odds[best] + shifts[:, None]) - table['isRight'][best]) @ weights
    return shifts[errors.abs().argmin()]


def fit(recipe: Recipe, table: Table) -> Regression:
    values = torch.stack([table[name] for name in recipe.features], 1)
    low = values.quantile(0.001, 0)
    high = values.quantile(0.999, 0)
    # A shape that depth denies is too rare to show its own range.
    low[[feature == 'shapeFit' for feature in recipe.features]] = -1
    mean = values.mean(0)
    spread = values.std(0).clamp(min=1e-3)
    standardised = (values.clamp(low, high) - mean) / spread
    truth = table[recipe.truth]
    counts = task_weights(table) if recipe.offset else table.get('weight', torch.ones(len(truth)))
    weights = torch.zeros(len(recipe.features), requires_grad=True)
    bias = torch.zeros((), requires_grad=True)
    optimiser = torch.optim.LBFGS([weights, bias], max_iter=200, line_search_fn='strong_wolfe')

    def loss_of() -> Tensor:
        optimiser.zero_grad()
        logits = standardised @ weights + bias + table.get(recipe.offset, 0)
        loss = cross_entropy(logits, truth, counts, reduction='sum')
        if recipe.ranks:
            loss = loss + ranking_loss(logits, truth, counts, table['query'])
        loss = loss / len(truth) + recipe.decay * weights.square().sum()
        loss.backward()
        return loss

    optimiser.step(loss_of)
    per_unit = weights.detach() / spread
    regression = Regression(recipe.features, per_unit, bias.detach() - per_unit @ mean, low, high)
    if recipe.is_calibrated:
        regression.bias += calibration_of(regression.log_odds(table), table)
    return regression


def with_outputs(table: Table, regressions: dict[str, Regression]) -> Table:
    """The examples may have been collected with other weights, so what those gave is worked out again."""
    for name, regression in regressions.items():
        if all(feature in table for feature in regression.features):
            table[name] = regression.log_odds(table)
    return table


def fit_all(folder: Path, worlds: list[str]) -> dict[str, Regression]:
    regressions: dict[str, Regression] = {}
    for name, recipe in RECIPES.items():
        paths = [folder / f'{world}.{recipe.table}.jsonl' for world in worlds]
        if all(path.exists() for path in paths):
            table = with_outputs(read(paths), regressions)
            regressions[name] = fit(recipe, table)
            print(f'{name}: {len(table["query"])} examples', file=sys.stderr)
    return regressions


def source_of(regressions: dict[str, Regression], worlds: list[str]) -> str:
    """A regression that has no examples yet says 0."""
    sources = {name: one.source() for name, one in regressions.items()}
    return '\n'.join(
        [
            f'// Written by `./run fit-scorer`, from views of: {", ".join(worlds)}.',
            "import type { Regression } from './regression.ts';",
            '',
            'export const WEIGHTS = {',
            *(f'{name}: {sources.get(name, "{ bias: 0, terms: [] }")},' for name in RECIPES),
            '} satisfies Record<string, Regression>;',
        ]
    )


if __name__ == '__main__':
    folder, *worlds = sys.argv[1:]
    print(source_of(fit_all(Path(folder), worlds), worlds))
