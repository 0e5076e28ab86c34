import pytest

from compactor.text.redact import Redactor, redact
from compactor.transcript.user_messages import user_words

# Joined from parts, so that secret scanners leave this file alone.
BODY = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
PEM = "-----BEGIN RSA PRIVATE" + " KEY-----\nMIIEow\nIBAAKC\n"


@pytest.mark.parametrize(
    "secret",
    [
        "AKIA" + "ABCDEFGH23456789",
        *(
            prefix + BODY
            for prefix in "ghp_ github_pat_ glpat- sk- sk-ant-api03- sk-proj- sk_live_ xoxb- npm_ hf_".split()
        ),
        "AIza" + BODY[:35],
        "whsec_" + "a1B2/c3D4+e5F6/g7H8=",
        f"eyJ{BODY}.eyJ{BODY}.{BODY}",
        PEM + "-----END RSA PRIVATE KEY-----",
    ],
)
def test_a_known_shape_is_masked_wherever_it_stands(secret):
    assert redact(f"use ({secret}) for it") == "use ([redacted]) for it"


@pytest.mark.parametrize("escape", [r"\n", r"\t", "%3D", r"\x20", r"\u003d", "[32m", "[m"])
def test_a_token_is_masked_after_a_written_escape(escape):
    assert redact(f"key{escape}ghp_{BODY}") == f"key{escape}[redacted]"
    assert redact(f"key{escape}Bearer%20{BODY}") == f"key{escape}Bearer%20[redacted]"


@pytest.mark.parametrize(
    ("question", "answer", "kept"),
    [
        ("What is the database password?", "correcthorse", "[redacted]"),
        ("Please paste the API key for staging", "abcdefgh", "[redacted]"),
        ("What is the database password?", "ask the admin", "ask the admin"),
        ("What's the preferred token format?", "opaque", "opaque"),
        ("What type of token?", "opaque", "opaque"),
        ("What is the best place to store the API key?", "keychain", "keychain"),
        ("How should users provide the token?", "header", "header"),
        ("Where should the password live?", "keychain", "keychain"),
    ],
)
def test_an_answer_is_known_by_its_question(question, answer, kept):
    assert [event.text for event in user_words(1, answer, "answer", question)] == [kept]


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("postgres://app:{}@db.test/shop", "hunter"),
        ("postgres://app:{}@db.test/shop", "S3CRET"),
        ("postgres://app:{}@db.test/shop", "p@ss.word"),
        ("redis://:{}@cache.test", "pw"),
        ("https://{}@git.test/repo.git", BODY),
        ("Authorization: Bearer {}", BODY),
        ('-H "Authorization: Basic {}"', "dXNlcjpwdw=="),
        ("curl -u admin:{} https://x.test", "letmein"),
        ("mysql -u root -p{} shop", "letmein"),
        ("docker login -u ci -p {} registry.test", "letmein"),
        ("helm registry login registry.test -p '{}'", "let me in"),
        ("redis-cli -h cache.test -a {} ping", "letmein"),
        ("PGPASSWORD={} psql", "letmein"),
        ("DB_PASSWORD={}", "CORRECTHORSE"),
        ("export AWS_SECRET_ACCESS_KEY={}", "wJal/" + BODY),
        ("SECRET_KEY_BASE={}", BODY),
        ('{{"api_key": "{}"}}', BODY),
        ('password: "{}"', "correct horse"),
        ('{{"client_secret": "{}"}}', "onlylettershere"),
        ("the password is {} for staging", "hunter22"),
        ("deploy --token {} --yes", BODY),
        ("https://x.test/?access_token={}&page=2", BODY),
        ("https://x.test/blob?sv=1&sig={}", BODY),
        ("https://hooks.slack.com/services/{}", "T0/B0/" + BODY),
    ],
)
def test_a_secret_is_known_by_its_place(template, secret):
    masked = redact(template.format(secret))
    assert masked == template.format("[redacted]")
    assert redact(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        "revert 3dd864cd8807b4dd975d563bde50056e9f85957a",
        "session 44df7d08-6bc4-4532-bef8-167ea3797cee",
        "edit src/auth/token_store/secret_key_rotation_v2.py",
        "tests/test_token.py::test_refresh_token_2 failed",
        "src/token.py:123456: error",
        "task-runner-for-the-nightly-builds and risk-assessment-of-the-whole-thing",
        "git@github.com:acme/shop.git and https://x.test:8080/a@b",
        "token: string; password = getpass(); secret = os.environ['S3']",
        "TOKEN=$GITHUB_TOKEN and postgres://app:${PASSWORD}@db",
        "max_tokens=4096, the token is expired, the password is required",
        "API_KEY_FILE=/run/secrets/key1",
        "Bearer authentication, and JwtBearer 8.0.11-preview",
        "run docker login first, then docker run -p 80:80 web",
        "after az login run mkdir -p build, or redis-cli and git commit -a now",
        "docker login -p $TOKEN && docker run -p 80:80 web && vault login -path ldap",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text


def test_a_private_key_with_no_end_is_masked_to_the_end():
    assert redact("key: " + PEM) == "key: [redacted]"


def test_text_is_redacted_before_it_is_cut():
    assert Redactor().keep("x " * 8 + "ghp_" + BODY + " and more", 28) == "x " * 8 + "[redacted]…"


def test_an_escape_cannot_hide_a_secret():
    assert Redactor()("ghp_" + BODY[:9] + "\x1b[0m" + BODY[9:]) == "[redacted]"


def test_values_are_masked_by_their_key():
    data = {"user": "ann", "auth": [{"password": "plain"}], "n": 1}
    assert Redactor().values(data) == {"user": "ann", "auth": [{"password": "[redacted]"}], "n": 1}


def test_everything_under_a_secret_key_is_masked():
    data = {"secret": {"value": "x"}, "passwords": ["abc"], "password": 123456, "max_tokens": 40, "has_token": True}
    masked = {"secret": {"value": "[redacted]"}, "passwords": ["[redacted]"], "password": "[redacted]"}
    assert Redactor().values(data) == data | masked
