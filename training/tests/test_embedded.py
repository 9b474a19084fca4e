"""sidewise runs a trained folder itself, and must answer as PyTorch does."""

import base64
import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
import torch
from conftest import CAMERA
from PIL import Image

from sidewise_training.answering import Answerer
from sidewise_training.chat import Camera, Message
from sidewise_training.vlm import NEEDS_POSE, Vlm

CPU = torch.device('cpu')
MOST_ERROR = 0.15
CONTEXT = 'object 12: 1.5 ahead, 0.25 left; still'
TEXT = "Is the café's <image> 沙发 left or right?\n  It's 30 m."
CAMERAS = [
    CAMERA,
    CAMERA | {'base_from_optical': {'translation': [2.04, -0.03, 0.4], 'rotation': [-0.56, -0.6, 0.4, 0.408]}},
    CAMERA | {'k': [-50, 9, 30, 9, 50, 20, 0, 0, 1]},
]
ASK = """
import { json } from 'node:stream/consumers';
import { settingsFrom } from './src/io/config/settings.ts';
import { openModel } from './src/model/model.ts';
const { folder, prompts } = await json(process.stdin);
const model = openModel(settingsFrom({ 'model.name': folder, 'model.api': 'embedded' }).model, () => {}, console.error);
const answers = [];
for (const { picture, ...prompt } of prompts)
  answers.push(await model.ask({ ...prompt, picture: Buffer.from(picture, 'base64') }, new AbortController().signal));
console.log(JSON.stringify({ answers, listing: model.listing() }));
await model.close();
"""


def ask_embedded(folder, prompts):
    done = subprocess.run(
        ['node', '--input-type=module', '--eval', ASK],
        cwd=Path(__file__).parents[2],
        input=json.dumps({'folder': str(folder), 'prompts': prompts}),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return json.loads(done.stdout)


@pytest.mark.parametrize('pose', ['none', 'text', 'adapter', 'rays'])
def test_the_embedded_model_has_the_probabilities_of_pytorch(tiny, data, pose):
    torch.manual_seed(0)
    vlm = Vlm(tiny, CPU, pose, torch.float32)
    if vlm.adapter:
        for weights in vlm.adapter.parameters():
            torch.nn.init.normal_(weights, std=0.2)
    # Features of the size of the tokens, so that both the picture and the pose show in the answer.
    torch.nn.init.normal_(vlm.model.model.connector.modality_projection.proj.weight, std=0.02)
    vlm.save(data / 'run', {NEEDS_POSE})
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (128, 128, 3), np.uint8)).save(data / 'noise.png')
    picture = (data / 'noise.png').read_bytes()
    prompt = {'context': CONTEXT, 'text': TEXT, 'picture': base64.b64encode(picture).decode(), 'maxTokens': 1}

    embedded = ask_embedded(data / 'run', [prompt | {'camera': camera} for camera in CAMERAS])

    assert embedded['listing'].get('sideQuestion') == (None if pose == 'none' else 'from-base')
    asked = [{'type': 'image'}, {'type': 'text', 'text': TEXT}]
    messages = [Message(role='system', content=CONTEXT), Message(role='user', content=asked)]
    likeliest = set()
    for camera, answer in zip(CAMERAS, embedded['answers'], strict=True):
        expected = Answerer(vlm).answer(messages, picture, Camera(**camera), 1).tops[0][:5]
        found = {one['token']: one['logprob'] for one in reversed(answer['tokens'][0]['top'])}
        assert [found.get(token) for token, _ in expected] == pytest.approx([p for _, p in expected], abs=MOST_ERROR)
        likeliest.add(tuple(token for token, _ in expected))
    assert len(likeliest) == (1 if pose == 'none' else len(CAMERAS))
