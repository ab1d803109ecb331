"""Programs that run a command on another machine."""

import re

from unity_shell import paths
from unity_shell.arguments import Arguments, all_but
from unity_shell.limits import BadSyntax
from unity_shell.machine import CONTAINER, HOST, POD, Machine
from unity_shell.marks import SOME, UNKNOWN
from unity_shell.process import Process

# Where a command starts in a container that does not say.
WORKDIR = f"/{SOME}/{SOME}"
_SSH = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w"
_THIS_HOST = ("localhost", "127.0.0.1", "::1")
_KUBECTL_SWITCHES = (
    "--stdin --tty --quiet --rm --attach --command --privileged --expose --replace --share-processes --same-node"
    " --insecure-skip-tls-verify --disable-compression --match-server-version --warnings-as-errors"
)
# The words that lead to a command, the options that hold it, if any, and what it then runs in.
_GATEWAYS = {
    "gcloud": ("compute ssh", "--command", HOST),
    "vagrant": ("ssh", "-c --command", HOST),
    "fly": ("ssh console", "-C --command", CONTAINER),
    "flyctl": ("ssh console", "-C --command", CONTAINER),
    "aws": ("ecs execute-command", "--command", CONTAINER),
    "az": ("container exec", "--exec-command", CONTAINER),
    "ansible": ("", "-a --args", HOST),
    "lxc": ("exec", "", CONTAINER),
    "incus": ("exec", "", CONTAINER),
    "multipass": ("exec", "", HOST),
}


def host(destination: str, user: str = "") -> Machine:
    login, _, name = destination.removeprefix("ssh://").rpartition("@")
    user = user or login or SOME
    return Machine(HOST, name, "/root" if user == "root" else f"/home/{user}")


def process_on(call: Process, machine: Machine, argv: list[str], folder: str | None = None) -> Process:
    start = folder or (machine.home if machine.kind == HOST else WORKDIR)
    there = call.child(argv, paths.absolute(start, WORKDIR), call.trace.on(machine))
    there.env = {"HOME": machine.home}
    return there


def start(there: Process) -> None:
    try:
        there.start()
    except BadSyntax:
        there.output.add(UNKNOWN)  # The shell there need not be Bash.


def ssh(call: Process) -> None:
    arguments = Arguments(call.args, _SSH, in_order=True)
    if not arguments.operands or arguments.has("-G", "-V", "-O", "-Q", "-N"):
        return
    rest = Arguments(arguments.operands[1:], _SSH, in_order=True)  # Options may also follow the host.
    arguments.options += rest.options
    for key, _, line in (option.partition("=") for option in arguments.values("-o")):
        if key.lower() in ("proxycommand", "localcommand"):
            call.run_aside(line)
    machine = host(arguments.operands[0], arguments.value("-l") or "")
    shell = ["sh", "-c", " ".join(rest.operands)] if rest.operands else ["sh"]
    if arguments.operands[0] in _THIS_HOST and not arguments.has("-p", "-l", "-J", "-o"):
        call.run_in(call.trace.home, shell)
    else:
        start(process_on(call, machine, shell))


def kubectl(call: Process) -> None:
    arguments = Arguments(call.args, f"-n -c -f -s -v {all_but(_KUBECTL_SWITCHES, call.args)}")
    if arguments.operand(0) == "cp":
        call.may_change_anything()
    if arguments.operand(0) not in ("exec", "rsh", "debug", "run") or arguments.has("-h", "--help"):
        return
    if arguments.before_dashes is not None:
        command = arguments.operands[arguments.before_dashes :]
    else:
        command = call.args[call.args.index(arguments.operand(2)) :] if arguments.operand(2) else []
    if command:
        there = process_on(call, Machine(POD, arguments.operand(1), "/root"), command)
        if arguments.operand(0) == "run":
            there.trace.effects = []  # A new pod's files are its own.
        start(there)


def gateway(call: Process) -> None:
    call.may_change_anything()
    leading, options, kind = _GATEWAYS[call.name]
    arguments = Arguments(call.args, options)
    if leading not in " ".join(arguments.operands[:4]) or arguments.has("--help", "--check"):
        return
    name = arguments.operand(len(leading.split())) or call.name
    script = arguments.value(*options.split())
    command = arguments.operands[arguments.before_dashes :] if arguments.before_dashes and not options else []
    if script or command:
        machine = host(name) if kind == HOST else Machine(kind, name, "/root")
        start(process_on(call, machine, ["sh", "-c", script] if script else command))


def device(call: Process) -> None:
    """Programs that end in a line for another machine's shell: `adb shell`, `ddev exec` and the parallel sshs."""
    call.may_change_anything()
    words = Arguments(call.args, "-s -t -H -P -h -l -p -w -x -O -R", in_order=True).operands
    if call.name not in ("adb", "ddev"):
        machine = host(SOME)
    elif words[:1] in (["shell"], ["exec"], ["exec-out"]):
        machine = Machine(CONTAINER, call.name, "/root")
        words = Arguments(words[1:], "-s -d --service --dir", in_order=True).operands
    else:
        return call.run_unmodelled(words) if words and call.name == "ddev" else None
    return start(process_on(call, machine, ["sh", "-c", " ".join(words)]))


def heroku(call: Process) -> None:
    """A one-off dyno's files are thrown away, but its programs reach the app's database."""
    call.may_change_anything()
    if call.args[:1] in (["run"], ["run:detached"]):
        words = Arguments(call.args[1:], "-a -r -s -e --app --remote --size --env", in_order=True).operands
        there = process_on(call, Machine(CONTAINER, "dyno", "/app"), ["sh", "-c", " ".join(words)])
        there.trace.effects = []
        start(there)


def send_command(call: Process) -> None:
    """`aws ssm send-command`, whose lines are in JSON or in aws's shorthand for it."""
    arguments = Arguments(call.args, "--parameters --instance-ids --document-name")
    parameters = arguments.value("--parameters") or ""
    if parameters.startswith("file://"):
        parameters = call.read(parameters.removeprefix("file://"))
    listed = parameters.partition("commands")[2].lstrip('"').lstrip(":= [")
    quoted = re.findall(r"""(["'])((?>(?:\\.|(?!\1)[^\\])*))\1""", listed) if listed.startswith(("'", '"')) else []
    script = "\n".join(line.replace('\\"', '"') for _, line in quoted) or listed.rstrip("]").replace(",", "\n")
    if script and "powershell" not in (arguments.value("--document-name") or "").lower():
        start(process_on(call, host(arguments.value("--instance-ids") or "aws"), ["sh", "-c", script]))
