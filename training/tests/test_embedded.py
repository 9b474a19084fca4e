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
from sidewise_training.learner import Learner
from sidewise_training.lora import trained_lora
from sidewise_training.pose import ADAPTERS, RayEmbedding, cells_of, in_words
from sidewise_training.vlm import NEEDS_POSE, Vlm

CPU = torch.device('cpu')
MOST_ERROR = 0.15
CONTEXT = 'object 12: 1.5 ahead, 0.25 left; still'
TEXT = "Is the café's <image> 沙发 left or right?\n  It's 30 m."
CAMERAS = [
    CAMERA,
    CAMERA | {'base_from_optical': {'translation': [2.04, -0.03, 0.4], 'rotation': [-0.5, -0.7, 0.1, 0.5]}},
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
ADD_POSE = """
import { json } from 'node:stream/consumers';
import { poseInWords } from './src/model/embedded/pose-encoding.ts';
import { loadPose, writePoseGraph } from './src/model/embedded/pose.ts';
const { folder, pose, isWired, features, cameras } = await json(process.stdin);
const width = features[0].length;
await writePoseGraph({ input: pose, isWired }, folder, width, folder);
const { addTo } = await loadPose(pose, { width, cellColumns: Math.sqrt(features.length) }, folder);
const posed = [];
for (const camera of cameras) posed.push([...(await addTo(Float32Array.from(features.flat()), camera))]);
console.log(JSON.stringify({ posed, words: cameras.map(poseInWords) }));
"""


def in_node(program, **given):
    done = subprocess.run(
        ['node', '--input-type=module', '--eval', program],
        cwd=Path(__file__).parents[2],
        input=json.dumps(given),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return json.loads(done.stdout)


@pytest.mark.parametrize(('pose', 'is_wired'), [('adapter', False), ('rays', False), ('rays', True)])
def test_any_pose_is_encoded_as_in_training(tmp_path, pose, is_wired):
    torch.manual_seed(0)
    adapter, features = RayEmbedding(32, is_wired) if is_wired else ADAPTERS[pose](32), torch.randn(64, 32)
    for weights in adapter.parameters():
        torch.nn.init.normal_(weights, std=0.1)
    torch.save(adapter.state_dict(), tmp_path / adapter.FILE)
    turns = torch.nn.functional.normalize(torch.randn(20, 4)).tolist()
    poses = [{'translation': torch.randn(3).tolist(), 'rotation': turn} for turn in turns]
    cameras = CAMERAS + [CAMERA | {'base_from_optical': one} for one in poses]

    found = in_node(
        ADD_POSE, folder=str(tmp_path), pose=pose, isWired=is_wired, features=features.tolist(), cameras=cameras
    )

    assert found['words'] == [in_words(Camera(**camera)) for camera in cameras]
    for camera, posed in zip(cameras, found['posed'], strict=True):
        assert posed == pytest.approx(adapter(features, cells_of(Camera(**camera), 8)).flatten().tolist(), abs=0.01)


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

    embedded = in_node(ASK, folder=str(data / 'run'), prompts=[prompt | {'camera': camera} for camera in CAMERAS])

    assert embedded['listing'].get('sideQuestion') == (None if pose == 'none' else 'from-base')
    asked = [{'type': 'image'}, {'type': 'text', 'text': TEXT}]
    messages = [Message(role='system', content=CONTEXT), Message(role='user', content=asked)]
    for camera, answer in zip(CAMERAS, embedded['answers'], strict=True):
        expected = Answerer(vlm).answer(messages, picture, Camera(**camera), 1).tops[0][:5]
        found = {one['token']: one['logprob'] for one in reversed(answer['tokens'][0]['top'])}
        assert [found.get(token) for token, _ in expected] == pytest.approx([p for _, p in expected], abs=MOST_ERROR)
    assert (embedded['answers'][1] == embedded['answers'][2]) == (pose == 'none')


def test_a_lora_alone_answers_as_the_model_that_was_trained(tiny, data):
    torch.manual_seed(0)
    learner = Learner(Vlm(tiny, CPU, 'rays', torch.float32), 4)
    plain = Answerer(Vlm(tiny, CPU, 'none', torch.float32))
    for weights in learner.trained.values():
        torch.nn.init.normal_(weights, std=0.15)
    learner.vlm.save_lora(trained_lora(learner.vlm.model), data / 'lora', {NEEDS_POSE})
    picture = (data / 'red.png').read_bytes()
    messages = [Message(role='user', content=[{'type': 'image'}, {'type': 'text', 'text': TEXT}])]
    trained, loaded, untrained = (
        dict(one.answer(messages, picture, Camera(**CAMERA), 1).tops[0])
        for one in (Answerer(learner.merge()), Answerer(Vlm(str(data / 'lora'), CPU, dtype=torch.float32)), plain)
    )
    prompt = {'context': '', 'text': TEXT, 'picture': base64.b64encode(picture).decode(), 'maxTokens': 1}

    embedded = in_node(ASK, folder=str(data / 'lora'), prompts=[prompt | {'camera': CAMERA}, prompt])

    assert embedded['listing']['sideQuestion'] == 'from-base'
    assert embedded['answers'][1] == in_node(ASK, folder=tiny, prompts=[prompt])['answers'][0], 'plain without a pose'
    best = dict(list(trained.items())[:3])
    assert not best.keys() <= untrained.keys()
    for found in (
        loaded,
        {one['token']: one['logprob'] for one in reversed(embedded['answers'][0]['tokens'][0]['top'])},
    ):
        assert {token: found.get(token) for token in best} == pytest.approx(best, abs=MOST_ERROR)
