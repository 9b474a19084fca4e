"""The whole pipeline in a minute or two: scenes, data, a few steps, the import into Ollama, and an answer."""

import json
import os
import socket
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from . import InputError
from .fit import Recipe, fit

NAME = 'sidewise-quick'


def quick(model: str) -> None:
    with TemporaryDirectory(prefix='sidewise-quick-') as folder, socket.socket() as silent:
        # Nothing answers on this port, so sidewise starts an Ollama of its own, and the user's is left as it is.
        silent.bind(('127.0.0.1', 0))
        private = {'OLLAMA_HOST': f'127.0.0.1:{silent.getsockname()[1]}', 'OLLAMA_MODELS': f'{folder}/models'}
        environment = os.environ | private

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

        sidewise('model', 'import', NAME)
        sidewise('eval', 'scenes/0005', '--model', NAME, '--alone', '--measure', 'direction', '--out', 'report')
        first = json.loads(Path(folder, 'report/report.json').read_text())['sheets'][0]['answers'][0]
        print(f'Imported into Ollama and asked "{first["question"]}", it says "{first["said"]}".')
        if first['answer'] is None:
            raise InputError('That is not a valid answer; see the log of Ollama.')
