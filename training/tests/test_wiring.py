import json
import random

import pytest
import torch
from conftest import CAMERA, write_model

from sidewise_training import InputError
from sidewise_training.circuit import quiet_directions, reader_of
from sidewise_training.data import read_lessons
from sidewise_training.fit import Recipe, fit
from sidewise_training.learner import Learner
from sidewise_training.lora import read_lora
from sidewise_training.mentions import entries_in
from sidewise_training.pose import rms_of
from sidewise_training.vlm import Vlm
from sidewise_training.wire import wire

CPU = torch.device('cpu')


@pytest.fixture(scope='module')
def small(tmp_path_factory):
    sizes = {'hidden_size': 128, 'num_hidden_layers': 6, 'num_attention_heads': 8, 'num_key_value_heads': 4}
    return write_model(tmp_path_factory.mktemp('small'), **sizes, initializer_range=0.02)


def write_blocks(data, lines_and_answers):
    def example(line, answer):
        asked = [{'type': 'image'}, {'type': 'text', 'text': f'I face the box.\nball: {line}\nWhere is the ball?'}]
        messages = [{'role': 'user', 'content': asked}, {'role': 'assistant', 'content': answer}]
        about = {
            'camera': CAMERA,
            'measure': 'own side, still',
            'objects': [{'name': 'ball', 'box_xyxy': [0, 0, 9, 9]}],
        }
        return json.dumps({'messages': messages, 'images': ['red.png'], **about})

    (data / 'train.jsonl').write_text('\n'.join(example(*one) for one in lines_and_answers))
    return read_lessons(data / 'train.jsonl')[0]


def random_blocks(data, seed):
    numbers, sides = random.Random(seed), ['left', 'right'] * 8
    lines = [f'{numbers.uniform(1, 9):.1f} ahead, {numbers.uniform(0, 3):.1f} {side}; still' for side in sides]
    return write_blocks(data, zip(lines, map(str.title, sides), strict=True))


def side_logits(model, lesson):
    learner = Learner(Vlm(str(model), CPU, dtype=torch.float32), 1)
    with torch.no_grad():
        seen = learner.predict(lesson)
    firsts = seen.logits[[int(seen.rows_of(number)[0]) for number in range(len(lesson.examples))]]
    return firsts[:, [learner.vlm.answer_tokens(side)[0] for side in ('Left', 'Right')]]


def test_a_reader_finds_a_rare_token_whatever_the_free_ones_are():
    torch.manual_seed(0)
    states, wanted = torch.randn(2000, 32) + 1, torch.zeros(2000)
    states[:30, 5] += 8
    wanted[:20], wanted[20:30] = 1, torch.nan
    read = states / rms_of(states) @ reader_of(states, wanted)
    assert read[:30].min() > 0.7 > read[30:].max()


def test_a_quiet_direction_is_one_that_no_state_uses():
    torch.manual_seed(0)
    states = torch.randn(200, 7) @ torch.randn(7, 9)
    assert (states @ quiet_directions(states, 2).T).abs().max() < 1e-3


def test_a_blocks_places_are_read_with_their_times(tiny, data):
    line = '2.0 ahead, 0.5 left; 1.1 s ago 2.0 behind, 0.9 left; moving right at 0.7 m/s; in 1 s 2.0 ahead, 0.2 right'
    learner = Learner(Vlm(tiny, CPU), 1)
    packed = learner.predict(write_blocks(data, [(line, 'Right')])).packed
    found = [(one.name, one.when, one.is_left) for one in entries_in(packed.paths[0], packed, learner.vlm)]
    assert found == [('ball', 'now', True), ('ball', 'past', True), ('ball', 'forecast', False)]


def test_a_wired_model_follows_new_blocks_with_no_step_of_training(small, data):
    random_blocks(data, seed=1)
    wire(data, data / 'wired', small, seed=0)
    unseen, signs = random_blocks(data, seed=2), torch.tensor([[-1], [1]] * 8)
    assert side_logits(small, unseen).diff().abs().max() < 1
    assert (signs * side_logits(data / 'wired', unseen).diff()).min() > 2


def test_a_run_on_top_of_a_lora_has_one_that_holds_both(small, data):
    lesson = random_blocks(data, seed=1)
    wire(data, data / 'wired', small, seed=0)
    fit(data, data / 'run', Recipe(str(data / 'wired'), None, steps=4, batch=1, rate=1e-2, rank=2, seed=0))
    wired, whole, lora = (side_logits(data / name, lesson).flatten() for name in ('wired', 'run', 'run/lora'))
    assert lora.tolist() == pytest.approx(whole.tolist(), abs=0.2)
    assert (lora - wired).abs().max() > 0.2
    trained = {name for name in read_lora(data / 'run/lora') if 'down_proj' in name}
    wired_layers = {int(name.split('.')[3]) for name in read_lora(data / 'wired')}
    assert min(int(name.split('.')[3]) for name in trained) == max(wired_layers) + 1
    before, after = (torch.load(data / name / 'pose-rays.pt')['out.weight'] for name in ('wired', 'run/lora'))
    assert torch.equal(before, after)


def test_what_cannot_be_wired_is_refused_with_its_cause(small, tiny, data):
    with pytest.raises(InputError, match='no side or distance'):
        wire(data, data / 'wired', small, seed=0)
    random_blocks(data, seed=1)
    with pytest.raises(InputError, match='too few heads'):
        wire(data, data / 'wired', tiny, seed=0)
    wire(data, data / 'wired', small, seed=0)
    with pytest.raises(InputError, match='exists; give a new folder'):
        wire(data, data / 'wired', small, seed=0)
    with pytest.raises(InputError, match='has been trained already'):
        wire(data, data / 'twice', str(data / 'wired'), seed=0)


def test_a_wired_model_is_refused_without_the_rays_that_it_reads(small, data):
    random_blocks(data, seed=1)
    assert wire(data, data / 'wired', small, seed=0) == ['block']
    with pytest.raises(InputError, match='leave out --pose'):
        Vlm(str(data / 'wired'), CPU, 'none')
    (data / 'wired/pose-rays.pt').unlink()
    with pytest.raises(InputError, match=r'Cannot load .*pose-rays'):
        Vlm(str(data / 'wired'), CPU)
    (data / 'wired/lora.safetensors').write_text('cut')
    with pytest.raises(InputError, match='Cannot load'):
        Vlm(str(data / 'wired'), CPU)
