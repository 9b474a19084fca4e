"""The whole pipeline in a minute or two: scenes, data, a few steps, and an answer in sidewise."""

import json
import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from . import InputError
from .fit import Recipe, fit

NAME = 'sidewise-quick'


def quick(model: str) -> None:
    with TemporaryDirectory(prefix='sidewise-quick-') as folder:
        # The converted model goes with the folder.
        environment = os.environ | {'SIDEWISE_CACHE': f'{folder}/cache'}

        def sidewise(*words: str) -> None:
            done = subprocess.run(['sidewise', *words], cwd=folder, env=environment, capture_output=True, text=True)
            if done.returncode != 0:
                raise InputError(f'`sidewise {words[0]}` failed: {done.stderr.strip().splitlines()[-1:]}')

        sidewise('synth', 'scenes', '--still', '--count', '6')
        sidewise('synth', 'data', '--export', 'scenes', '--measure', 'direction', '--holdout', '0.2', '--bases', '0')
        recipe = Recipe(model, 'none', steps=12, batch=1, rate=3e-4, rank=8, seed=0)
        before, after = fit(Path(folder, 'data'), Path(folder, NAME), recipe).validation.values()
        print(f'The loss on a scene that it was not trained on went from {before:.2f} to {after:.2f}.')
        if not after < before:
            raise InputError('The loss did not fall; check the installation of PyTorch.')

        embedded = ['--model', NAME, '--set', 'model.api=embedded']
        sidewise('eval', 'scenes/0005', *embedded, '--alone', '--measure', 'direction', '--out', 'report')
        first = json.loads(Path(folder, 'report/report.json').read_text())['sheets'][0]['answers'][0]
        print(f'Asked "{first["question"]}", it says "{first["said"]}".')
        if first['answer'] is None:
            raise InputError('That is not a valid answer; check the installation of PyTorch.')
