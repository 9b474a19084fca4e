"""Serves models over chat completions, with more fields in a request, such as `camera` and `attention`."""

import base64
import binascii
import json
import sys
import threading
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from . import InputError
from .answering import Answerer
from .chat import Camera, Message, pictures_in, problem_of
from .vlm import NEEDS_POSE, Vlm

MOST_REQUEST_BYTES = 32_000_000


class Request(BaseModel):
    model: str
    messages: list[Message] = Field(min_length=1)
    max_tokens: int = Field(default=128, gt=0)
    logprobs: bool = False
    top_logprobs: int = Field(default=0, ge=0, le=20)
    camera: Camera | None = None
    attention: bool = False
    sidewise_revision: str | None = None
    # What it cannot do is refused, not ignored.
    stream: Literal[False] = False
    response_format: None = None


def _picture_in(messages: list[Message]) -> bytes | None:
    urls = [(part.image_url or {}).get('url', '') for part in pictures_in(messages)]
    if not urls:
        return None
    try:
        if len(urls) == 1 and urls[0].startswith('data:') and (picture := base64.b64decode(urls[0].partition(',')[2])):
            return picture
    except binascii.Error:
        pass
    raise InputError('Send one picture, as a base64 data: URL; nothing is fetched.')


def complete(answerers: dict[str, Answerer], request: Request) -> dict[str, Any]:
    if request.model not in answerers:
        raise InputError(f'There is no such model; ask for one of {", ".join(answerers)}.')
    answerer = answerers[request.model]
    reply = answerer.answer(request.messages, _picture_in(request.messages), request.camera, request.max_tokens)
    choice: dict[str, Any] = {
        'index': 0,
        'message': {'role': 'assistant', 'content': reply.text},
        'finish_reason': 'stop' if reply.ended else 'length',
    }
    if request.logprobs:
        tops = [[{'token': token, 'logprob': logprob} for token, logprob in top] for top in reply.tops]
        choice['logprobs'] = {'content': [top[0] | {'top_logprobs': top[: request.top_logprobs]} for top in tops]}
    if request.attention and reply.attention:
        choice['attention'] = {'columns': answerer.vlm.side, 'weights': reply.attention}
    return {'object': 'chat.completion', 'model': request.model, 'choices': [choice]}


def _entry_for(name: str, vlm: Vlm) -> dict[str, Any]:
    """Tells sidewise which extra fields to send, and which side question the model was fine-tuned on."""
    takes_camera = vlm.pose != 'none'
    entry = {'id': name, 'object': 'model', 'sidewise': ['attention', *(['camera'] if takes_camera else [])]}
    entry['sidewise_revision'] = vlm.revision
    if takes_camera and NEEDS_POSE in vlm.fine_tuned_on:
        entry['sidewise_side_question'] = 'from-base'
    elif 'direction' in vlm.fine_tuned_on:
        entry['sidewise_side_question'] = 'left-right'
    return entry


def open_server(answerers: dict[str, Answerer], host: str, port: int) -> ThreadingHTTPServer:
    one_at_a_time = threading.Lock()
    listing = [_entry_for(name, answerer.vlm) for name, answerer in answerers.items()]
    revisions = {entry['id']: entry['sidewise_revision'] for entry in listing}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path == '/v1/models':
                return self.reply(200, {'object': 'list', 'data': listing})
            self.refuse(404, 'This server speaks chat completions; set model.api to chat-completions.')

        def do_POST(self) -> None:
            length = self.headers.get('content-length', '')
            if not length.isdecimal() or int(length) > MOST_REQUEST_BYTES:
                return self.refuse(413, f'Give a Content-Length of at most {MOST_REQUEST_BYTES} bytes.')
            body = self.rfile.read(int(length))
            if self.path != '/v1/chat/completions':
                return self.refuse(405, 'This server speaks chat completions; set model.api to chat-completions.')
            try:
                request = Request.model_validate_json(body)
                if request.sidewise_revision not in (None, revisions.get(request.model)):
                    return self.refuse(409, 'The model has changed; read /v1/models again.')
                with one_at_a_time:
                    completion = complete(answerers, request)
            except ValidationError as error:
                self.refuse(400, problem_of(error))
            except InputError as error:
                self.refuse(400, str(error))
            except Exception:
                traceback.print_exc()
                self.refuse(500, 'The model failed.')
            else:
                self.reply(200, completion)

        def refuse(self, status: int, message: str) -> None:
            self.reply(status, {'error': {'message': message}})

        def reply(self, status: int, body: object) -> None:
            contents = json.dumps(body).encode()
            try:
                self.send_response(status)
                self.send_header('content-type', 'application/json')
                self.send_header('content-length', str(len(contents)))
                self.end_headers()
                self.wfile.write(contents)
            except ConnectionError:
                print('sidewise: a client left before its answer.', file=sys.stderr)

        def log_message(self, format: str, *args: Any) -> None:
            pass

    try:
        return ThreadingHTTPServer((host, port), Handler)
    except (OSError, OverflowError) as error:
        raise InputError(f'Cannot listen on {host}:{port} ({error}); give another --port.') from error
