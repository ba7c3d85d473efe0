"""Made-up secrets, put together at run time so that no scanner flags this repository."""

import base64
import random
import string
from typing import NamedTuple

ALPHANUMERIC = string.ascii_letters + string.digits
URL_SAFE = ALPHANUMERIC + "-_"
BASE64 = ALPHANUMERIC + "+/"
HEX = "0123456789abcdef"


class Planted(NamedTuple):
    text: str
    parts: list[str]  # none of these may be kept


def pem(label, lines):
    return "\n".join([f"-----BEGIN {label}-----", *lines, f"-----END {label}-----"])


def plant(seed=0):
    chance = random.Random(seed)

    def some(length, alphabet=ALPHANUMERIC):
        return "".join(chance.choices(alphabet, k=length))

    def within(template, *parts):
        return Planted(template.format(*parts), list(parts))

    def key(label="RSA PRIVATE KEY", shown=lambda text: text, last=10):
        lines = [*(some(64, BASE64) for _ in range(4)), some(last) + "=="]
        return Planted(shown(pem(label, lines)), lines)

    def marked(template):
        return lambda text: "\n".join(template.format(*each) for each in enumerate(text.splitlines(), 1))

    encoded = base64.b64encode(key().text.encode()).decode()
    cut = key("OPENSSH PRIVATE KEY")
    return {
        "catchup": within("catchup_{}", some(43, URL_SAFE)),
        "sign-in link": within("http://127.0.0.1:8765/sign-in/{}", some(48, HEX)),
        "invitation": within("https://hub.example/invitations/{}/dgk2mx-{}", some(48), some(32, HEX)),
        "anthropic": within("sk-ant-api03-{}AA", some(93, URL_SAFE)),
        "openai": within("sk-proj-{}", some(120, URL_SAFE)),
        "older openai": within("sk-{}", some(48)),
        "github": within("ghp_{}", some(36)),
        "github, fine-grained": within("github_pat_{}_{}", some(22), some(59)),
        "gitlab": within("glpat-{}", some(20, URL_SAFE)),
        "aws id": within("AKIA{}", some(16, string.ascii_uppercase + "234567")),
        "aws secret": within("aws_secret_access_key = {}", some(40, BASE64)),
        "google": within("https://maps.example/api?key=AIza{}&zoom=3", some(35, URL_SAFE)),
        "slack": within("xoxb-{}-{}", some(12, string.digits), some(24)),
        "stripe": within("sk_live_{}", some(24)),
        "npm": within("npm_{}", some(36)),
        "hugging face": within("hf_{}", some(34, string.ascii_letters)),
        "jwt": within("eyJ{}.eyJ{}.{}", some(30, URL_SAFE), some(60, URL_SAFE), some(43, URL_SAFE)),
        "in colour": within("\x1b[32mghp_{}\x1b[0m", some(36)),
        "shell default": within("${{GH:-ghp_{}}}", some(36)),
        "url": within("postgres://shop:{}@db.example:5432/shop", some(14)),
        "url without a user": within("redis://:{}@cache.example", some(12, string.ascii_lowercase)),
        "url with odd characters": within("https://ci:{}@ß!#{}@git.example/shop.git", some(10), some(10)),
        "url with a token": within("https://{}@git.example/shop.git", some(40, HEX)),
        "bearer": within("curl -H 'Authorization: Bearer {}'", some(40)),
        "basic": within("Authorization: Basic {}==", some(30)),
        "variable": within("export SHOP_API_KEY={}", some(32, HEX)),
        "quoted": within('client_secret = "{}"', some(32)),
        "json": within('{{"accessToken": "{}"}}', some(32)),
        "yaml": within("password: {}#7x", some(10)),
        "password variable": within("PGPASSWORD={} psql", some(12, string.ascii_lowercase)),
        "flag": within("deploy --token {}", some(32)),
        "private key": key(),
        "private key, short end": key("EC PRIVATE KEY", last=6),
        "private key, numbered": key(shown=marked("{:6}→{}")),
        "private key, in a diff": key("PRIVATE KEY", marked("+{1}")),
        "private key, on one line": key(shown=lambda text: text.replace("\n", " ")),
        "private key, with headers": key(
            shown=lambda text: text.replace("\n", "\r\nProc-Type: 4,ENCRYPTED\r\n\r\n", 1)
        ),
        "private key, cut short": Planted("\n".join(cut.text.splitlines()[:3]), cut.parts[:2]),
        "private key, in base64": within("client-key-data: " + encoded[:44] + "{}", encoded[44:]),
    }
