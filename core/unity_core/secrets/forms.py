"""The forms by which a secret is known in any text."""

MASK = "[secret]"

_KEY_NAME = r"(?:api|access|private|secret|account|encryption|signing|master)[_-]?key"
SECRET_NAME = rf"(?:passw(?:or)?d|passphrase|[_-]pass|[_;]pwd|secret|token|{_KEY_NAME})"
URL_PASSWORD = r"://[^\s/:@]{0,200}:(?!\$|\d{1,5}[/?#])(?P<secret>[^\s/]{1,500}|[^\s@]{1,500})@"
QUERY_PASSWORD = r"""(?i)://[^\s"']{1,500}?[?&;](?:password|pwd)=(?![$%:])([^\s&;"']{4,500})"""
_SECRET_HINTS = ("pass", "pwd", "secret", "token", "key")
# A quoted or bare value. One that starts with `$` names a secret, and is none itself.
_VALUE = r"""(?:"(?!\$)(?P<secret>[^"\n]{1,4096})"|'(?P<quoted>[^'\n]{1,4096})'|(?![$-])(?P<bare>[^\s"'&;|<>()`]+))"""
_START = r"(?<![\w-])"
_REST_OF_COMMAND = r"\b[^\n;|&]{0,300}?\s"

# Each form: lower-case hints, one of which must be in the text before it is worth compiling, and its pattern.
# Where a pattern has named groups, the one that matched is the secret; otherwise all of the match is.
TOKEN_FORMS = (
    (("private key",), r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?P<secret>(?:(?!-----)[\w\s+/=\\:,-])+)"),
    (("sk-",), _START + r"sk-(?=[\w-]{0,200}[\dA-Z])[\w-]{20,}"),
    (("k_live_", "k_test_", "whsec_"), _START + r"(?:[sr]k_(?:live|test)|whsec)_\w{16,}"),
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), _START + r"(?:gh[pousr]|github_pat)_\w{20,}"),
    (("glpat-", "glrt-", "gldt-", "glptt-"), _START + r"gl(?:pat|rt|dt|ptt)-[\w.-]{16,}"),
    (("akia", "asia"), _START + r"A[KS]IA[A-Z0-9]{16}\b"),
    (("aiza", "ya29.", "gocspx-"), _START + r"(?:AIza|ya29\.|GOCSPX-)[\w-]{24,}"),
    (("xox", "xapp-"), _START + r"(?:xox[abeprs]|xapp)-[\w-]{10,}"),
    (("hooks.slack.com", "/api/webhooks/"), r"(?:hooks\.slack\.com/services|/api/webhooks)/(?P<secret>[\w/-]{20,})"),
    (("npm_", "hf_", "gsk_", "r8_", "shpat_", "sbp_"), _START + r"(?:npm|hf|gsk|r8|shpat|sbp)_[A-Za-z0-9]{30,}"),
    (("pypi-", "hvs.", "dop_v1_", "dckr_pat_"), _START + r"(?:pypi-Ag|hvs\.|dop_v1_|dckr_pat_)[\w-]{20,}"),
    (("xai-", "tskey-", "age-secret-key-"), _START + r"(?:xai-|tskey-|AGE-SECRET-KEY-)[\w-]{30,}"),
    (("sg.",), _START + r"SG\.[\w-]{16,64}\.[\w-]{16,}"),
    (("eyj",), _START + r"eyJ[\w-]{8,8192}\.eyJ[\w-]{8,16384}\.[\w-]*"),
)
# These go by what stands around a value, so in source code they mostly find variables and placeholders.
CONTEXT_FORMS = (
    (("://",), URL_PASSWORD),
    (("://",), r"https?://(?P<secret>[\w-]{20,200})@"),
    (("authorization",), r"(?i)authorization[\"']?: ?[\"']?(?:bearer|basic|token) +(?!\$)(?P<secret>[\w.~+/=-]+)"),
    (("bearer",), r"(?i)\bbearer +(?P<secret>(?=[\w.~+/=-]{0,200}\d)[\w.~+/=-]{16,})"),
    (_SECRET_HINTS, rf"(?i){SECRET_NAME}=(?!=){_VALUE}"),
    (("--",), rf"(?i){_START}--[a-z-]{{0,30}}?{SECRET_NAME} +{_VALUE}"),
    (_SECRET_HINTS, rf"""(?i){SECRET_NAME}["']? ?[:=] ?["'](?!\$)(?P<secret>[^"'\s]{{4,4096}})["']"""),
    # Prose says "token: expired" too, so after a colon or "is" only a word with a digit counts.
    (_SECRET_HINTS, rf"(?i){SECRET_NAME}(?::| =| is) +(?P<secret>(?=[^\s\"']{{0,200}}\d)(?!\$)[^\s\"',;]{{6,}})"),
    # A header, or a word of its own as in `aws configure set`, is long and has capitals or digits among its letters.
    (_SECRET_HINTS, rf"(?i:{SECRET_NAME})(?:: ?| )(?P<secret>(?=[\w+/=-]{{1,200}}?[a-z][A-Z\d])[\w+/=-]{{32,}})"),
    (("-key:", "-token:"), r"(?i)-(?:key|token): ?(?P<secret>[\w.+/=-]{16,})"),
    (("cookie:",), r"(?i)\bcookie: ?(?P<secret>[\w.-]{1,100}=[^\n\"']{8,})"),
    (("password", "identified"), r"(?i)\b(?:password|identified by) '(?P<secret>[^'\s]{4,4096})'"),
    (("sig=", "signature="), r"(?i)[?&](?:sig|x-amz-signature)=(?P<secret>[\w%+/=-]{16,})"),
    (("mysql", "mariadb"), rf"\b(?:mysql|mariadb)[\w-]{{0,12}}{_REST_OF_COMMAND}-p{_VALUE}"),
    (
        ("sshpass", "login", "mongo"),
        rf"\b(?:sshpass|(?:docker|podman|az) login|mongo\w{{0,8}}){_REST_OF_COMMAND}-p ?{_VALUE}",
    ),
    (("redis-cli", "valkey-cli"), rf"\b(?:redis|valkey)-cli{_REST_OF_COMMAND}(?:-a|--pass) {_VALUE}"),
    (("sqlcmd",), rf"\bsqlcmd{_REST_OF_COMMAND}-P ?{_VALUE}"),
    (("curl",), rf"\bcurl{_REST_OF_COMMAND}(?:-u ?|--user[ =])[\"']?[^\s:]{{0,200}}:(?!\$)(?P<secret>[^\s\"']+)"),
)
