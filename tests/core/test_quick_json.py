import json
import random

import pytest

from unity_core import quick_json

SAMPLE = ' {"a": [1, -2.5e3, true, null, -Infinity], "\\u00e9\\n": {"\N{ROCKET}": "\\ud800"}, "a": 10}\r\n'


def outcome(loads, data):
    try:
        return repr(loads(data))
    except ValueError as error:
        return type(error), str(error)


@pytest.mark.parametrize("encoding", [None, "utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_results_and_errors_are_those_of_json(encoding):
    chance = random.Random(1)
    for _ in range(500):
        at = chance.randrange(len(SAMPLE))
        text = SAMPLE[:at] + chance.choice(["", *' ,"}]\\0\f\n\xa0']) + SAMPLE[at + chance.randrange(2) :]
        data = text.encode(encoding) if encoding else text
        assert outcome(quick_json.loads, data) == outcome(json.loads, data)


def test_writing_is_that_of_json():
    value = [json.loads(SAMPLE), (1, 2.5), {3: "\0"}, "text"]
    assert quick_json.dumps(value) == json.dumps(value, separators=(",", ":"))
    with pytest.raises(TypeError, match="not JSON serializable"):
        quick_json.dumps({1})
