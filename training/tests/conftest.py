"""A SmolVLM with random weights and the real tokenizer: small enough to train in a second."""

import json

import pytest
import torch
from PIL import Image
from transformers import AutoConfig, AutoModelForImageTextToText, AutoTokenizer

from sidewise_training.__main__ import BASE_MODEL

# A metre above the base, looking forward and 45 degrees down.
CAMERA = {
    'width': 64,
    'height': 64,
    'k': [64, 0, 31.5, 0, 64, 31.5, 0, 0, 1],
    'base_from_optical': {'translation': [0, 0, 1], 'rotation': [-0.65328, 0.65328, -0.27060, 0.27060]},
}


def write_model(folder, **text_sizes):
    config = AutoConfig.from_pretrained(BASE_MODEL)
    sizes = {'hidden_size': 32, 'intermediate_size': 32, 'num_hidden_layers': 2, 'num_attention_heads': 2}
    config.text_config.update(sizes | {'head_dim': 16, 'initializer_range': 0.2})
    config.text_config.update({'intermediate_size': 256, 'num_key_value_heads': 1} | text_sizes)
    config.vision_config.update(sizes | {'image_size': 128})
    torch.manual_seed(0)
    AutoModelForImageTextToText.from_config(config).save_pretrained(folder)
    AutoTokenizer.from_pretrained(BASE_MODEL).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope='session')
def tiny(tmp_path_factory):
    return write_model(tmp_path_factory.mktemp('tiny'))


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setenv('SIDEWISE_CACHE', str(tmp_path / 'cache'))
    lines = []
    for color in ('red', 'blue'):
        Image.new('RGB', (64, 64), color).save(tmp_path / f'{color}.png')
        for question, answer in (('What colour is it?', color), ('What is it?', 'A wall')):
            asked = {'role': 'user', 'content': [{'type': 'image'}, {'type': 'text', 'text': question}]}
            messages = [asked, {'role': 'assistant', 'content': answer}]
            lines.append(json.dumps({'messages': messages, 'images': [f'{color}.png'], 'camera': CAMERA}))
    (tmp_path / 'train.jsonl').write_text('\ufeff' + '\r\n\r\n'.join(lines))
    return tmp_path
