"""Which function models which program. To add a program, write its function and name it here.

A model takes a `Process` and records effects on it. An output function gives what the program would print.
Modules load on first use, so a command pays only for the programs that it names.
"""

from collections.abc import Callable

from unity_shell.call import Call
from unity_shell.marks import UNKNOWN

_PACKAGE = "unity_shell.programs"


def by_name(functions: dict[str, str]) -> dict[str, str]:
    return {name: function for function, names in functions.items() for name in names.split()}


MODELS = by_name(
    {
        "wrappers.plain": "command builtin exec nohup time timeout gtimeout nice ionice chrt taskset stdbuf setsid"
        " unbuffer caffeinate busybox toybox strace ltrace chronic winpty eatmydata fakeroot xvfb-run dotenv numactl"
        " systemd-run unshare arch noglob retry srun torsocks proxychains valgrind"
        " ssh-agent dbus-run-session firejail nocache cpulimit sshpass corepack lvm rtk",
        "wrappers.after_dashes": "doppler op infisical aws-vault dotenvx nix devbox fnm perf gdb sops",
        "wrappers.env": "env cross-env",
        "wrappers.privileged": "sudo sudoedit su doas pkexec runas runuser run0 gsudo sudo-rs gksudo kdesu",
        "runners.runner": "npx pnpx bunx uvx uv poetry pipenv pdm hatch pipx pixi rye bundle conda mamba micromamba"
        " direnv mise asdf pip pyenv rbenv nodenv volta composer",
        "runners.java": "java",
        "shells.other": "lua luajit rscript julia",
        "runners.go": "go",
        "packages.manager": "npm pnpm yarn bun",
        "packages.several": "npm-run-all run-s run-p",
        "packages.everywhere": "turbo lerna",
        "packages.prisma": "prisma",
        "frameworks.run": "rails rake django-admin",
        "make.make": "make gmake",
        "just.just": "just",
        "remote.ssh": "ssh autossh",
        "remote.kubectl": "kubectl oc",
        "remote.gateway": "gcloud vagrant fly flyctl az ansible lxc incus multipass",
        "remote.device": "adb ddev pssh parallel-ssh pdsh",
        "remote.heroku": "heroku",
        "wrappers.scripted": "watch flock script nix-shell cross-env-shell concurrently hyperfine entr at watchexec",
        "wrappers.terminal": "tmux screen",
        "batches.zargs": "zargs",
        "wrappers.osascript": "osascript",
        "wrappers.wsl": "wsl",
        "batches.xargs": "xargs gxargs",
        "batches.parallel": "parallel",
        "containers.docker": "docker podman nerdctl docker-compose podman-compose",
        "shells.posix": "bash sh zsh dash ksh ash mksh fish csh tcsh nu",
        "shells.powershell": "pwsh powershell",
        "shells.cmd": "cmd",
        "shells.python": "python pypy py ipython",
        "shells.javascript": "node nodejs deno tsx ts-node ts-node-esm vite-node jiti esno babel-node ruby perl php",
        "deleting.rm": "rm grm zf_rm unlink srm wipe",
        "deleting.rmdir": "rmdir",
        "deleting.trees": "rimraf del-cli del premove trash trash-put rmtrash trash-cli rip send2trash",
        "deleting.subcommand": "gio shx",
        "deleting.shred": "shred gshred",
        "deleting.truncate": "truncate",
        "deleting.archive": "tar gtar bsdtar zip 7z 7za",
        "deleting.cmake": "cmake",
        "deleting.permissions": "chmod chown chgrp chattr setfacl chflags",
        "mirrors.rsync": "rsync",
        "mirrors.scp": "scp",
        "mirrors.rclone": "rclone",
        "mirrors.aws": "aws",
        "mirrors.robocopy": "robocopy",
        "find.find": "find gfind",
        "find.fd": "fd fdfind",
        "writing.copy": "cp mv install gcp gmv",
        "writing.link": "ln",
        "writing.mkdir": "mkdir",
        "writing.tee": "tee sponge",
        "writing.dd": "dd dcfldd",
        "writing.touch": "touch",
        "editing.sed": "sed gsed",
        "patches.patch": "patch",
        "editing.sd": "sd",
        "editing.awk": "awk gawk mawk nawk",
        "editing.sqlite": "sqlite sqlite3 duckdb",
        "reading.text": "cat nl bat batcat less more head tail tac sort uniq cut tr rev fold column paste base64 xxd"
        " od hexdump strings pv zcat gzcat bzcat xzcat zstdcat lz4cat",
        "compressing.tool": "gzip gunzip pigz unpigz bzip bunzip xz unxz zstd unzstd",
        "reading.grep": "grep egrep fgrep rg ag",
        "reading.query": "jq yq",
        "writing.download": "curl wget",
        "disks.tool": "mkfs mke2fs mkswap mkdosfs mkntfs newfs wipefs blkdiscard fdisk gdisk cfdisk sfdisk sgdisk"
        " parted cryptsetup pvcreate pvremove lvremove vgremove mdadm badblocks hdparm nvme ddrescue",
        "disks.named_volumes": "diskutil zpool zfs format diskpart",
        "disks.windows_permissions": "icacls cacls takeown",
        "git.git": "git",
        "git.by_other_name": "hub git-filter-repo git-filter-branch git-reset git-clean git-checkout git-restore"
        " git-push git-stash git-branch git-rm git-switch",
        "github.forge": "gh glab",
        "unity.unity": "unity",
    }
)
OUTPUTS = by_name(
    {
        "printing.echo": "echo",
        "printing.yes": "yes",
        "printing.printf": "printf",
        "printing.nothing": "mkdir touch rm rmdir cp mv ln chmod sleep",
        "printing.name": "date whoami id hostname uname uuidgen nproc seq wc",
        "printing.pwd": "pwd",
        "printing.path_part": "dirname basename",
        "printing.real_path": "realpath readlink cygpath wslpath",
        "printing.mktemp": "mktemp",
        "printing.which": "which",
        "printing.printenv": "printenv",
        "printing.ls": "ls",
        "filters.cat": "cat tee envsubst",
        "filters.some_lines": "sort uniq head tail shuf tac",
        "filters.grep": "grep egrep rg",
        "filters.tr": "tr",
        "filters.base64": "base64",
        "filters.rev": "rev",
        "editing.sed_output": "sed gsed",
        "filters.column": "awk cut",
        "find.found": "find gfind",
        "find.fd_found": "fd fdfind",
        "git.output.output": "git",
    }
)

# With no effect on record, these change no file. Any other program may.
_HARMLESS = (
    ": echo printf ls tree stat file du df pwd wc diff cmp comm which whereis type whoami id groups hostname uname"
    " date cal uptime free ps pgrep pidof top lsof ss netstat kill pkill killall wait jobs sleep seq expr bc yes true"
    " false test [ env printenv locale nproc uuidgen dirname basename realpath readlink cygpath wslpath mktemp md5sum"
    " shasum sha1sum sha256sum cksum man ping dig nslookup host nc clear tput umask ulimit hash disown pbcopy xclip"
    " chmod chown chgrp rmdir tee curl find gfind fd fdfind git gh glab unity ssh sed gsed sd awk gawk mawk nawk"
    " sqlite3 xargs docker podman docker-compose kubectl tmux"
)
_HARMLESS_VERBS = ("get-", "select-", "measure-", "write-", "out-host", "format-t", "format-l", "convertto-", "test-")
HARMLESS = {*_HARMLESS.split(), *(name for name, model in MODELS.items() if model.startswith("reading."))}


def is_harmless(name: str) -> bool:
    return name in HARMLESS or name.startswith(_HARMLESS_VERBS)


def model_of(name: str) -> str | None:
    """A version or a file system after the name makes no difference: python3.12, mkfs.ext4, rimraf@5."""
    stem = name.partition("@")[0].rstrip("0123456789.")
    return MODELS.get(name) or MODELS.get(name[:5].rstrip(".") if name.startswith(("mkfs.", "newfs_")) else stem)


def may_change_files(name: str) -> bool:
    """Whether it has a model that can record more than what it reads."""
    model = model_of(name)
    return model is not None and not model.startswith("reading.")


def is_modelled(name: str) -> bool:
    return name in OUTPUTS or model_of(name) is not None


def load(function: str) -> Callable[..., str | None]:
    module, _, name = function.rpartition(".")
    loaded: Callable[..., str | None] = getattr(__import__(f"{_PACKAGE}.{module}", fromlist=[name]), name)
    return loaded


def output_of(call: Call) -> str:
    output = load(OUTPUTS[call.name])(call) if call.name in OUTPUTS else None
    return UNKNOWN if output is None else output
