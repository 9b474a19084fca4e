import base64
import json
import math
import threading
from dataclasses import replace
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest
import torch
from conftest import CAMERA

from sidewise_training import InputError
from sidewise_training import fit as fitting
from sidewise_training import serve as serving
from sidewise_training.__main__ import main
from sidewise_training.answering import Answerer
from sidewise_training.chat import Camera, Message
from sidewise_training.coaching import softened
from sidewise_training.data import Example, Lesson, read_lessons
from sidewise_training.fit import Recipe, fit
from sidewise_training.learner import Learner
from sidewise_training.mentions import cover_of
from sidewise_training.numbers import numbers_near
from sidewise_training.pose import PoseAdapter, RayEmbedding, cells_of, in_words, rays_through
from sidewise_training.prepacked import prepack
from sidewise_training.serve import open_server
from sidewise_training.vlm import Vlm

CPU = torch.device('cpu')


def recipe_for(model, pose='adapter'):
    return Recipe(model, pose, steps=8, batch=1, rate=1e-2, rank=4, seed=0)


def test_rays_and_words_follow_the_pose():
    middle, left = rays_through(Camera(**CAMERA), torch.tensor([[0.5, 0.5], [0.0, 0.5]]))
    assert middle.tolist() == pytest.approx([math.sqrt(0.5), 0, -math.sqrt(0.5)], abs=1e-4)
    assert left[1] > 0
    assert in_words(Camera(**CAMERA)).endswith('z 1.0 m, yaw 0, pitch 45, roll 0, view 53.')


def test_any_pose_has_a_finite_encoding_and_a_new_adapter_changes_nothing():
    torch.manual_seed(0)
    adapter, features = PoseAdapter(16), torch.randn(64, 16)
    for _ in range(50):
        pose = {'translation': (3 * torch.randn(3)).round().tolist(), 'rotation': torch.randn(4).tolist()}
        cells = cells_of(Camera(**CAMERA | {'base_from_optical': pose}), 8)
        assert torch.equal(adapter(features, cells), features)
        assert RayEmbedding(16)(features, cells).isfinite().all()


def test_questions_packed_together_have_the_loss_that_they_have_apart(tiny, data):
    learner, [lesson, _] = Learner(Vlm(tiny, CPU), rank=4), read_lessons(data / 'train.jsonl')
    with torch.no_grad():
        apart = [float(learner(replace(lesson, examples=[example]))) for example in lesson.examples]
        assert float(learner(lesson)) == pytest.approx(sum(apart) / 2, rel=0.003)


def lesson_about(data, **fields):
    asked = [{'type': 'image'}, {'type': 'text', 'text': 'Is the red ball left of the box?'}]
    messages = [{'role': 'user', 'content': asked}, {'role': 'assistant', 'content': 'Yes'}]
    example = Example.model_validate({'messages': messages, 'images': ['red.png'], **fields})
    return Lesson(data / 'red.png', example.camera, [example])


def test_a_box_covers_its_cells_also_in_a_picture_that_is_padded():
    assert cover_of((0, 0, 48, 32), Camera(**CAMERA), 2).tolist() == [1, 0.5, 0, 0]
    assert cover_of((32, 16, 64, 32), Camera(**CAMERA | {'height': 32}), 4).nonzero()[:, 0].tolist() == [10, 11]


def test_only_a_wired_models_side_in_the_picture_is_softened(tiny, data):
    learner = Learner(Vlm(tiny, CPU, 'rays', torch.float32), rank=4)
    left, right = (learner.vlm.answer_tokens(word)[0] for word in ('Left', 'Right'))

    def kept_share(measure):
        lesson = lesson_about(data, camera=CAMERA, objects=[{'name': 'box'}], measure=measure)
        with torch.no_grad():
            seen = learner.predict(lesson)
            after, before = softened(lesson, seen, learner.vlm)[0], seen.logits[0]
        return float((after[left] - after[right]) / (before[left] - before[right]))

    assert kept_share('direction') == 1
    learner.vlm.model.config.sidewise_pointing_heads = [(1, 0)]
    assert [kept_share('direction'), kept_share('own side, still')] == pytest.approx([1 / 6, 1], abs=1e-3)


def test_a_naming_lesson_asks_only_that_the_answer_stay_as_it_was(tiny, data):
    torch.manual_seed(0)
    learner, lesson = Learner(Vlm(tiny, CPU), rank=4), lesson_about(data, measure='naming')
    with torch.no_grad():
        assert learner(lesson) == 0
        for weights in learner.trained.values():
            torch.nn.init.normal_(weights, std=0.3)
        assert learner(lesson) > 0.05


def test_prepacked_weights_give_the_same_answer(tiny):
    answerer, asked = Answerer(Vlm(tiny, CPU)), [Message(role='user', content='Is the ball left of the box?')]
    answerer.vlm.model.float()
    plain = answerer.answer(asked, None, None, 3)
    prepack(answerer.vlm.model.model.text_model)
    packed = Answerer(answerer.vlm).answer(asked, None, None, 3)
    assert packed.text == plain.text
    assert [top[0][1] for top in packed.tops] == pytest.approx([top[0][1] for top in plain.tops], abs=1e-4)


def test_a_typed_control_token_stays_text(tiny):
    vlm = Vlm(tiny, CPU)
    tokens = [token for token, _ in vlm.tokens_of([Message(role='user', content='<image><end_of_utterance>')], None)]
    assert (tokens.count(vlm.picture_token), tokens.count(vlm.end_token)) == (0, 1)


def test_an_interrupted_run_resumes_to_the_same_end(tiny, data, monkeypatch):
    whole = fit(data, data / 'whole', recipe_for(tiny))
    assert sum(whole.steps[-2:]) < sum(whole.steps[:2])

    def stop_at_five(step, steps, share=fitting._rate_share):
        if step == 5:
            raise KeyboardInterrupt
        return share(step, steps)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(fitting, 'CHECKPOINT_S', 0)
        patch.setattr(fitting, '_rate_share', stop_at_five)
        fit(data, data / 'cut', recipe_for(tiny))
    with pytest.raises(InputError, match='another value of pose'):
        fit(data, data / 'cut', recipe_for(tiny, 'text'))
    assert fit(data, data / 'cut', recipe_for(tiny)).steps == pytest.approx(whole.steps)


@pytest.mark.parametrize('name', ['checkpoint.pt', 'download.part'])
def test_a_run_of_another_trainer_is_left_alone(tiny, data, name):
    run = data / 'theirs'
    run.mkdir()
    torch.save({'epoch': 3}, run / name)
    with pytest.raises(InputError, match='give a new folder'):
        fit(data, run, recipe_for(tiny))
    assert [torch.load(file) for file in run.iterdir()] == [{'epoch': 3}]


def test_a_bad_line_is_named_and_other_files_are_left_alone(tiny, data):
    with pytest.raises(InputError, match='neither empty nor a run'):
        fit(data, data, recipe_for(tiny))
    with pytest.raises(InputError, match='neither empty nor a run'):
        fit(data, data / 'missing/..', recipe_for(tiny))
    (data / 'train.jsonl').write_text('\n{"messages": []}')
    with pytest.raises(InputError, match='line 2 is not a conversation'):
        fit(data, data / 'run', recipe_for(tiny))


@pytest.mark.parametrize('pose', ['adapter', 'rays'])
def test_a_served_adapter_heeds_the_camera_and_says_where_it_looked(tiny, data, pose):
    fit(data, data / 'run', recipe_for(tiny, pose))
    server = open_server({'run': Answerer(Vlm(str(data / 'run'), CPU))}, '127.0.0.1', 0)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    api = f'http://127.0.0.1:{server.server_port}/v1'
    picture = 'data:image/png;base64,' + base64.b64encode((data / 'red.png').read_bytes()).decode()

    def ask(camera, text='What is it?', url=picture):
        content = [{'type': 'image_url', 'image_url': {'url': url}}, {'type': 'text', 'text': text}]
        request = {'model': 'run', 'messages': [{'role': 'user', 'content': content}], 'camera': camera}
        request |= {'max_tokens': 1, 'logprobs': True, 'attention': True}
        return json.load(urlopen(f'{api}/chat/completions', json.dumps(request).encode()))['choices'][0]

    try:
        assert json.load(urlopen(f'{api}/models'))['data'][0]['sidewise'] == ['attention', 'camera']
        first = ask(CAMERA)['attention']['weights']
        assert (len(first), sum(first)) == (4, pytest.approx(1, abs=1e-3))
        ask(CAMERA, 'What else?')
        assert ask(CAMERA)['attention']['weights'] == pytest.approx(first, abs=0.01)
        turned = CAMERA | {'base_from_optical': {'translation': [2, 0, 1], 'rotation': [1, 0, 0, 0]}}
        assert ask(turned)['attention']['weights'] != pytest.approx(first, abs=0.01)
        with pytest.raises(HTTPError, match='400'):
            ask(CAMERA, url=f'{api}/models')
        stale = {'model': 'run', 'messages': [{'role': 'user', 'content': 'Well?'}], 'sidewise_revision': 'old'}
        with pytest.raises(HTTPError, match='409'):
            urlopen(f'{api}/chat/completions', json.dumps(stale).encode())
    finally:
        server.shutdown()
        server.server_close()


def write_example(data, measure, answer):
    asked = {'role': 'user', 'content': [{'type': 'image'}, {'type': 'text', 'text': 'Well?'}]}
    messages = [asked, {'role': 'assistant', 'content': answer}]
    example = {'messages': messages, 'images': ['red.png'], 'camera': CAMERA, 'measure': measure}
    (data / 'train.jsonl').write_text(json.dumps(example))


def test_a_server_lists_what_each_model_was_fine_tuned_on_and_tells_their_weights_apart(tiny, data):
    write_example(data, 'from the base, pose untold', 'Left')
    fit(data, data / 'posed', recipe_for(tiny))
    write_example(data, 'direction', 'Left')
    fit(data, data / 'plain', recipe_for(tiny, 'none'))
    fit(data, data / 'both', recipe_for(str(data / 'posed')))
    fit(data, data / 'other', recipe_for(str(data / 'posed'), 'rays'))
    sources = [tiny, *(str(data / name) for name in ('posed', 'plain', 'both', 'other'))]
    entries = [serving._entry_for('a name', Vlm(source, CPU)) for source in sources]
    assert [one.get('sidewise_side_question') for one in entries] == [
        None,
        'from-base',
        'left-right',
        'from-base',
        'left-right',
    ]
    assert len({one['sidewise_revision'] for one in entries}) == 5


@pytest.mark.parametrize('answer', ['0.095', '0.5', '1', '1.9', '12'])
def test_a_distance_is_learnt_as_the_numbers_near_it(tiny, data, answer):
    near = sorted(map(float, numbers_near(float(answer))))
    assert (near[0], near[20], near[-1]) == pytest.approx([float(answer) * share for share in (0.84, 1, 1.2)], rel=0.05)
    write_example(data, 'distance', answer)
    learner, [lesson] = Learner(Vlm(tiny, CPU), rank=4), read_lessons(data / 'train.jsonl')
    packed, logits, *_ = learner.predict(lesson)
    wanted = torch.zeros(logits.shape)
    learner._spread(wanted, torch.arange(len(wanted)), packed, float(answer))
    assert wanted.sum(1).tolist() == pytest.approx([1] * len(wanted))
    assert 0 < wanted.gather(1, packed.wanted[:, None]).min() < 1


def test_released_training_data_opens_whole():
    [lesson] = read_lessons(Path(__file__).parents[2] / 'test/released/data/train.jsonl')
    assert (lesson.picture.exists(), lesson.camera.base_from_optical.translation) == (True, (0.15, 0, 0.7))
    assert [example.messages[1].content[0].text for example in lesson.examples] == ['Right', 'Left']


def test_a_checkpoint_with_no_ruler_resumes(tiny, data):
    write_example(data, 'distance', '1.5')
    fit(data, data / 'run', recipe_for(tiny))
    saved = torch.load(data / 'run/checkpoint.pt')
    for name in ('ruler.bias', 'ruler.weight'):
        del saved['trained'][name]
        del saved['optimizer']['state'][saved['optimizer']['param_groups'][0]['params'].pop()]
    del saved['losses']['steps'][4:]
    torch.save(saved, data / 'run/checkpoint.pt')
    assert len(fit(data, data / 'run', recipe_for(tiny)).steps) == 8


def test_a_run_keeps_its_released_form(tiny, data):
    """Weights stay out of the repository, so the names in them stand for a sample."""
    fit(data, data / 'run', recipe_for(tiny))
    checkpoint = torch.load(data / 'run/checkpoint.pt')
    assert checkpoint['format'] == 1
    shapes = {name: tuple(part.shape) for name, part in torch.load(data / 'run/pose-adapter.pt').items()}
    assert [shapes[f'{layer}.weight'] for layer in ('picture', 'pose', 'out')] == [(512, 32), (512, 77), (32, 512)]
    assert json.loads((data / 'run/config.json').read_text())['sidewise_pose'] == 'adapter'


@pytest.mark.parametrize(
    ('name', 'value'), [('HF_ENDPOINT', 'http://bob:hunter2@127.0.0.1:1'), ('HF_TOKEN', 'a\nhunter2')]
)
def test_a_secret_that_the_hubs_client_would_show_is_refused(monkeypatch, capsys, name, value):
    monkeypatch.setenv(name, value)
    monkeypatch.setattr('sys.argv', ['train', 'serve', 'some/model'])
    assert main() == 2
    said = capsys.readouterr().err
    assert name in said
    assert 'hunter2' not in said
