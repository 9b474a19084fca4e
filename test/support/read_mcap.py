"""Prints every message of an MCAP file as a JSON line, decoded by rosbags from the file's own schemas."""

import json
import math
import sys
from dataclasses import fields, is_dataclass
from pathlib import Path

from rosbags.highlevel import AnyReader

MAX_ITEMS = 100


def plain(value):
    """A long array of numbers is given as its length."""
    if is_dataclass(value):
        names = [field.name for field in fields(value) if field.name[0].islower()]
        return {name: plain(getattr(value, name)) for name in names}
    if hasattr(value, 'tolist'):
        return {'length': len(value)} if len(value) > MAX_ITEMS else value.tolist()
    if isinstance(value, list):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and math.isnan(value) else value


with AnyReader([Path(sys.argv[1])]) as reader:
    for connection, log_time_ns, data in reader.messages():
        (qos,) = connection.ext.offered_qos_profiles
        record = {
            'topic': connection.topic,
            'type': connection.msgtype,
            'durability': qos.durability.name,
            'seconds': log_time_ns / 1e9,
            'message': plain(reader.deserialize(data, connection.msgtype)),
        }
        print(json.dumps(record))
