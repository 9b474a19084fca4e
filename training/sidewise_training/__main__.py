"""`./run train`. PyTorch is loaded only once the arguments are known to be good."""

import argparse
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path

from . import InputError

BASE_MODEL = 'HuggingFaceTB/SmolVLM-256M-Instruct'


def _within(kind: Callable[[str], float], least: float, most: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= kind(text) <= most:
            raise argparse.ArgumentTypeError(f'must be from {least} to {most}')
        return kind(text)

    return number


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser('./run train', description='Fine-tunes a small VLM on spatial questions.')
    parser.add_argument('--quick', action='store_true', help='train a few steps, and ask the result')
    commands = parser.add_subparsers(dest='command')

    wire = commands.add_parser('wire', help='wire a plain model for sides and distances, for fit to start from')
    wire.add_argument('data', type=Path, help='a folder that `sidewise synth --export` has written')
    wire.add_argument('lora', type=Path, help='a new folder, for the LoRA')
    wire.add_argument('--model', default=BASE_MODEL, help='a SmolVLM: a hub id, or a folder')
    wire.add_argument('--seed', type=int, default=0)

    fit = commands.add_parser('fit', help='fine-tune with LoRA; the same command again resumes')
    fit.add_argument('data', type=Path, help='a folder that `sidewise synth --export` has written')
    fit.add_argument('run', type=Path, help='a new folder, which becomes the model')
    fit.add_argument('--model', default=BASE_MODEL, help='a SmolVLM to start from: a hub id, or an earlier run')
    fit.add_argument('--pose', choices=['none', 'text', 'adapter', 'rays'], help='how the model gets the camera pose')
    fit.add_argument('--steps', type=_within(int, 0, 10**7), default=0, help='0: once through the data')
    fit.add_argument('--batch', type=_within(int, 1, 4096), default=32, help='minimum examples per step (%(default)s)')
    fit.add_argument('--rate', type=_within(float, 1e-8, 1), default=3e-4, help='the learning rate (%(default)s)')
    fit.add_argument('--rank', type=_within(int, 1, 512), default=16, help='the LoRA rank (%(default)s)')
    fit.add_argument('--seed', type=int, default=0)
    fit.add_argument('--processes', type=_within(int, 1, 64), default=1, help='one for each GPU, through Accelerate')

    serve = commands.add_parser('serve', help='serve models over chat completions, with attention maps')
    serve.add_argument('models', nargs='+', help='runs or hub ids; each is served under the last part of its name')
    serve.add_argument('--host', default='127.0.0.1', help='(%(default)s) there is no key, so keep it private')
    serve.add_argument('--port', type=int, default=8400, help='(%(default)s)')
    serve.add_argument('--float32', action='store_true', help='slower, for a reference; else bfloat16 where it is fast')
    return parser


def check_hub_settings() -> None:
    """The hub's client would show such a password or token in its errors."""
    if re.search(r'[@?]', os.environ.get('HF_ENDPOINT', '')):
        raise InputError('HF_ENDPOINT must have no user, password or query; a token goes in HF_TOKEN.')
    if not re.fullmatch(r'[!-~]*', os.environ.get('HF_TOKEN', '').strip()):
        raise InputError('HF_TOKEN holds a space, a line break or a character that is not ASCII.')


def _wire(given: argparse.Namespace) -> None:
    from .wire import wire

    print(f'Wired for: {", ".join(wire(given.data, given.lora, given.model, given.seed))}.')
    print(f'Go on with: ./run train fit {given.data} RUN --model {given.lora}')


def _fit(given: argparse.Namespace) -> None:
    if given.processes > 1 and 'LOCAL_RANK' not in os.environ:
        launcher = ['-m', 'torch.distributed.run', '--standalone', '--local-addr=127.0.0.1']
        words = [*launcher, f'--nproc-per-node={given.processes}', '-m', 'sidewise_training', *sys.argv[1:]]
        threads = {'OMP_NUM_THREADS': str(max(1, (os.cpu_count() or 1) // given.processes))}
        os.execve(sys.executable, [sys.executable, *words], threads | os.environ)
    import torch

    from .fit import Recipe, fit

    if given.processes > 1 and not torch.cuda.is_available():
        os.environ['ACCELERATE_USE_CPU'] = 'true'
    fit(given.data, given.run, Recipe(**{name: getattr(given, name) for name in Recipe.__dataclass_fields__}))
    if os.environ.get('RANK', '0') == '0':
        print(f'The model is {given.run}, with its loss.png. Use it with: --model {given.run}')


def _serve(given: argparse.Namespace) -> None:
    import torch
    from accelerate import PartialState

    from .answering import Answerer
    from .prepacked import prepack
    from .serve import open_server
    from .vlm import Vlm

    names = [re.sub(r'[^a-z0-9._-]+', '-', Path(source).resolve().name.lower()) for source in given.models]
    if len(set(names)) < len(names):
        raise InputError('Two of the models would have the same name; rename one folder.')
    dtype = torch.float32 if given.float32 else None
    vlms = [Vlm(source, PartialState().device, dtype=dtype) for source in given.models]
    models = {name: Answerer(vlm) for name, vlm in zip(names, vlms, strict=True)}
    for answerer in models.values():
        prepack(answerer.vlm.model.model.text_model)
    with open_server(models, given.host, given.port) as server:
        flags = f'--set model.api=chat-completions --set model.url=http://{given.host}:{server.server_port}'
        print(f'Serving {", ".join(names)}. Use: --model {names[0]} {flags}', flush=True)
        server.serve_forever()


def main() -> int:
    parser = _parser()
    given = parser.parse_args()
    if given.quick == bool(given.command):
        parser.error('give wire, fit, serve or --quick')
    os.environ.setdefault('HF_HUB_DISABLE_TELEMETRY', '1')
    from transformers.utils import logging

    logging.disable_progress_bar()
    logging.set_verbosity_error()
    try:
        check_hub_settings()
        if given.quick:
            from .quick import quick

            quick(BASE_MODEL)
        else:
            {'wire': _wire, 'fit': _fit, 'serve': _serve}[given.command](given)
    except (InputError, OSError) as error:
        print(f'sidewise: {error}', file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        if given.command == 'fit':
            print('sidewise: stopped; the same command resumes.', file=sys.stderr)
        return 130
    return 0


if __name__ == '__main__':
    sys.exit(main())
