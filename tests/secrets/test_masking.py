import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sessions_app.transcript.masking import mask, mask_bytes, mask_key
from sessions_app.transcript.token_shapes import TOKEN_SHAPES
from tests.secrets.planted import pem, plant

ENCODERS = {
    "plain": lambda value: json.dumps(value, ensure_ascii=False, separators=(",", ":")),
    "ascii": json.dumps,
    "slashes too": lambda value: json.dumps(value).replace("/", "\\/").replace("+", "\\u002B"),
}
BEGIN, END = pem("PRIVATE KEY", []).splitlines()
ORDINARY = [
    "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
    "toolu_01A09q90qw90lq917835lq9 in 123e4567-e89b-12d3-a456-426614174000",
    "pip install sk-learn-extensions-for-large-models; see task-4f9a1c2e7b3d4f9a1c2e7b3d",
    "catchup_summary_viewer_leases_expired_in_total_count",
    "api_key = os.environ['OPENAI_API_KEY']; token = settings.AUTH0_MANAGEMENT_TOKEN",
    "token = getOAuth2TokenForUser2(user); private_key: Ed25519PrivateKey",
    "password = form.password1; password: Optional[str]; {password:!0,image:!0}",
    "DB_PASSWORD=${DB_PASSWORD} API_KEY=your-api-key-here PASSWORD=$PASSWORD",
    "postgres://user:password@localhost and https://ci:${TOKEN}@git.example",
    "http://localhost:3000?email=a@b.example http://localhost:5173/@vite/client ssh://git@git.example:22",
    "nextPageToken=CiAKGjBpNDd2Nmp2Zml2cXRwYjBpOXA",
    f'text.replace("{BEGIN}", "").replace("{END}", "")',
    pem("CERTIFICATE", ["MIIDdzCCAl8gAwIBAgIEAgAAuTANBgkqhkiG9w0BAQUFADBaMQswCQYDVQQGEwJJ"]),
]


@pytest.mark.parametrize("name", plant())
def test_a_secret_is_masked_however_it_is_escaped(name):
    for seed in range(12):
        secret = plant(seed)[name]
        encode = list(ENCODERS.values())[seed % 3]
        text, depth = f"Before\n{secret.text}\nafter", seed % 4 or 1
        for _ in range(depth):
            text = encode({"text": text})
        masked = mask_bytes(text.encode())
        assert mask_bytes(masked) is masked
        for _ in range(depth):
            masked = json.loads(masked)["text"]
        assert masked.startswith("Before\n") and masked.endswith("\nafter") and "MASKED" in masked
        assert not [part for part in secret.parts if part[:8] in masked or part[-8:] in masked]


def test_a_records_own_fields_and_a_key_split_between_strings_are_masked():
    key = plant()["private key, in a diff"]
    masked = json.loads(
        mask_bytes(json.dumps({"lines": key.text.split("\n"), "password": "h4nd-picked"}).encode())
    )
    assert masked["password"] == "MASKED"
    assert {line.lstrip("+") for line in masked["lines"][1:-1]} == {"MASKED"}


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_is_untouched(text):
    assert mask(text) == text


def test_real_transcripts_are_untouched(corpus):
    files = {path.name: path.read_bytes() for path in corpus.rglob("*.json*")}
    assert files and not [name for name, data in files.items() if mask_bytes(data) is not data]


def test_keys_that_differ_only_by_a_secret_stay_apart():
    first, second = (mask_key(plant(seed)["github"].text) for seed in (1, 2))
    assert first != second and first.startswith("ghp_MASKED") and mask_key("build:7") == "build:7"


def shape(value):
    if isinstance(value, list):
        return [shape(each) for each in value]
    return "text" if isinstance(value, str) else value


pieces = st.sampled_from(
    [
        *"\\\"'\n:=@/ é😀,",
        *["password", "token", "_KEY", "://", "u00e9", "\npm_", "bearer ", BEGIN, END, "a1" * 20, "1e5" * 9],
        *(secret.text for secret in plant().values()),
    ]
)
texts = st.lists(pieces, max_size=8).map("".join)
scalars = texts | st.sampled_from([True, None, 10**40, 1.2345678e-300])


@settings(max_examples=400)
@given(
    st.lists(st.dictionaries(texts, scalars | st.lists(scalars)), max_size=3), st.sampled_from(list(ENCODERS))
)
def test_every_line_keeps_its_structure(records, encoder):
    data = "".join(ENCODERS[encoder](record) + "\n" for record in records).encode()
    before, after = (
        [json.loads(line, object_pairs_hook=lambda pairs: [*map(list, pairs)]) for line in each.splitlines()]
        for each in (data, mask_bytes(data))
    )
    assert shape(after) == shape(before)


def test_the_time_is_linear_on_hostile_input():
    prefixes = [prefix.decode() for each in TOKEN_SHAPES for prefix in each.split()[:1]]
    openings = [*prefixes, "://", "://a:", "token=", "password=", "bearer ", BEGIN, BEGIN + "a" * 23 + " "]
    hostile = [
        *((opening + filler, "") for opening in openings for filler in ("", " ", "-")),
        *((filler, opening) for opening in openings[-7:] for filler in ("a", "\\", " ", "a.", "1", "@")),
    ]

    def seconds(size):
        started = time.thread_time()
        for repeated, start in hostile:
            mask_bytes((start + repeated * (size // len(repeated))).encode())
        return time.thread_time() - started

    # Quadratic time would make this 100 times.
    assert seconds(20_000) < 30 * min(seconds(2000), seconds(2000))


def test_threads_can_scan_at_once():
    data = json.dumps(" ".join(secret.text for secret in plant().values()) * 20).encode()
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(mask_bytes, [data] * 16)) == {mask_bytes(data)}
