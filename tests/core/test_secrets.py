import random

import pytest

from unity_core.project import Project
from unity_core.secrets import MASK, mask

# Put together here, so that no scanner takes this file for a leak.
BODY = "A1b2C3d4E5f6G7h8I9j0K1l2M3n4O5p6Q7r8"
TOKENS = [
    *(prefix + BODY for prefix in ("sk-ant-api03-", "sk-proj-", "sk_live_", "ghp_", "github_pat_", "glpat-", "xoxb-")),
    *(prefix + BODY for prefix in ("AIza", "npm_", "hf_", "pypi-Ag", "hvs.", "whsec_", "tskey-")),
    "AKIA" + BODY[:16].upper(),
    f"eyJ{BODY}.eyJ{BODY}.{BODY}",
]


@pytest.mark.parametrize("token", TOKENS, ids=lambda token: token[:6])
def test_a_well_known_token_goes_wherever_it_stands(token):
    for around in ("{}", "use {} for it", '"{}",', "KEY={}\n", "({})"):
        assert mask(around.format(token)) == around.format(MASK)


@pytest.mark.parametrize(
    "text",
    [
        "psql postgres://app:{}@db.example.com/shop",
        "redis://:{}@cache:6379",
        "curl -H 'Authorization: Bearer {}' https://example.com",
        "curl -s -u me:{} https://example.com",
        "mysql -u root -p{} shop",
        "PGPASSWORD={} psql",
        "export AWS_SECRET_ACCESS_KEY='{}'",
        "tool --password {} --verbose",
        'tool --api-key="{}"',
        "docker login -u me -p {} example.com",
        "redis-cli -a {} flushall",
        "https://example.com/x?access_token={}&page=2",
        '{{"client_secret": "{}"}}',
        "the password is {}",
        "Server=db;Uid=app;Pwd={};",
        "CREATE USER app WITH PASSWORD '{}'",
        "ALTER USER app IDENTIFIED BY '{}';",
        "ENCRYPTION_KEY={}",
        "-----BEGIN OPENSSH PRIVATE KEY-----{}-----END OPENSSH PRIVATE KEY-----",
    ],
)
def test_a_password_goes_and_the_rest_stays(text):
    masked = mask(text.format("hunter2hunter2"))
    assert masked == text.format(MASK) == mask(masked)


@pytest.mark.parametrize(
    "text",
    [
        "Fix the password reset: the token is expired",
        "mkdir -p build && ssh -p 2222 host",
        "git clone ssh://git@example.com:22/app.git && open http://localhost:3000/@me",
        'PGPASSWORD="$DB_PASSWORD" psql; TOKEN=$(cat x); curl -H "Authorization: Bearer $TOKEN"',
        "task-sk-learn-model-selection-and-more, commit 7868a91df5147868a91df5147868a91df5147868",
        "max_token=4096; if token==other; docker login --password-stdin",
        "Add a --password option, and pass token=None: the token is base64 encoded",
        "open https://example.com:8443?to=me@example.com",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert mask(text) == text


def test_the_values_of_env_files_go_but_plain_settings_stay(repository):
    repository.write(".env", b"\xef\xbb\xbfDB_PASS=opensesame\r\nPORT=3000\r\nNODE_ENV=development\r\n")
    repository.write("apps/web/.env.local", 'export LICENCE="correct horse battery" # mine\n')
    repository.write(".claude/.env", "HOOK=q7w8e9r0t1 # ours\n")
    repository.write(".env.example", "API_KEY=your-key-here\n")
    text = "opensesame, correct horse battery, q7w8e9r0t1; development on 3000, your-key-here"
    assert mask(text, Project(str(repository))) == f"{MASK}, {MASK}, {MASK}; development on 3000, your-key-here"


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("postgres://app:{}@db/shop", "with/a+slash"),
        ("aws configure set aws_secret_access_key {}", f"{BODY}/Ab"),
        ("curl -H 'X-Api-Key: {}' example.com", "onlylettersinthisone"),
        ("curl -H 'Cookie: {}' example.com", f"session={BODY}; theme=dark"),
    ],
)
def test_a_secret_of_a_particular_shape_goes(text, secret):
    assert mask(text.format(secret)) == text.format(MASK)


def test_a_task_may_name_the_settings_in_an_env_file_but_not_a_password_inside_one(repository):
    settings = {"AUTHOR": "Someone", "AUTH_PROVIDER": "google", "S3_BUCKET": "shop-uploads-prod", "KEYBOARD": "dvorak"}
    lines = [f"{name}={value}" for name, value in settings.items()]
    repository.write(".env", "\n".join([*lines, "DATABASE_URL=postgres://app:opensesame@db/shop", "TOKEN=`q7w8e9`"]))
    said = " ".join(settings.values())
    texts = (said, "opensesame", "q7w8e9")
    assert [mask(text, Project(str(repository))) for text in texts] == [said, MASK, MASK]


@pytest.mark.parametrize("seed", range(20))
def test_no_token_survives_whatever_surrounds_it(seed):
    rng = random.Random(seed)
    pieces = [*(f" {token} " for token in TOKENS), "password", "=", "://", ":", "@", "--token ", "'", '"', "\n", "7"]
    assert BODY not in mask("".join(rng.choices(pieces, k=60)))


@pytest.mark.parametrize(
    "unit", ["sk-", "eyJ", "://a:", "password", "token: ", "--", "mysql ", "curl ", "bearer ", "a"]
)
def test_a_long_repeat_does_not_stall(unit):
    text = "--token sk- " + unit * (200_000 // len(unit))
    assert len(mask(text)) <= 2 * len(text)
