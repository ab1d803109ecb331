"""Programs that run another, here or on another machine. No command here is run."""

import random
from pathlib import Path

import pytest

from tests.shell.test_parser import mutated
from tests.support.guard import load_cases
from unity_shell.effects import FileChange, Privilege
from unity_shell.follow import follow
from unity_shell.marks import readable


@pytest.mark.parametrize(
    "start",
    [
        *("rtk", "rtk proxy", "railway run", "with-env prod", "chamber exec svc --", "mystery --level 3 -q"),
        *("timeout --sig KILL 5", "timeout 5 --", "nice --adjustment 5", "nice --unheard-of 5", "stdbuf --output L"),
        *(
            "env -P /bin",
            "env --chd .",
            "env -S 'A=1 nice'",
            "arch -arch arm64",
            "sudo --prompt x",
            "/usr/bin/time -o log",
        ),
        *("echo | xargs -S 9 -R 2", "echo | xargs --max-chars 99", "echo | xargs -l1", "parallel --results r ::: a;"),
        *("uv run --with x", "poetry run", "bundle exec", "npm exec --", "pnpm dlx", "mise x node@2 a@1 --"),
    ],
)
def test_a_wrapper_does_not_hide_a_delete(place, start):
    assert "~/Documents" in place.deleted(f"{start} rm -rf ~/Documents")


@pytest.mark.parametrize(
    "command",
    [
        'echo ~/Documents | xargs --replace=DIR sh -c "rm -rf DIR"',
        "echo ~/Documents | xargs -iDIR rm -rf DIR",
        "echo ~/Documents | xargs -J % rm -rf %",
        "parallel --results logs -I @ rm -rf @ ::: ~/Documents",
        """nawk 'BEGIN { system("rm -rf ~/Documents") }'""",
    ],
)
def test_options_that_place_the_item(place, command):
    assert place.deleted(command) == ["~/Documents"]


@pytest.mark.parametrize(
    "command",
    [
        *("man rm -rf /", "tldr git reset --hard", "brew install git sudo rm", "mytool help rm -r /", "workmux rm /x"),
        *("cargo run -- rm -rf /", "usermod -aG sudo me", "mytool 'rm -rf /'", "(f() { rm -rf /; }); f"),
    ],
)
def test_a_command_that_is_only_mentioned_has_no_effect(place, command):
    assert place.follow(command).effects == []


@pytest.mark.parametrize(
    ("command", "line"),
    [
        ("npx -y prisma@5 migrate reset", "prisma migrate reset"),
        ("npx --package x -- prisma migrate reset", "prisma migrate reset"),
        ("pnpm prisma migrate reset", "prisma migrate reset"),
        ("yarn dlx @railway/cli@3 down", "railway down"),
        ("bunx --bun aws-cdk destroy", "cdk destroy"),
        ("node node_modules/typeorm/cli.js schema:drop", "typeorm schema:drop"),
        ("deno run -A npm:prisma@5 db push", "prisma db push"),
        ("uvx alembic==1.13 downgrade base", "alembic downgrade base"),
        ("uv run -m alembic downgrade base", "alembic downgrade base"),
        ("uv run manage.py flush", "manage.py flush"),
        ("python3 -u -m flask db downgrade", "flask db downgrade"),
        ("php -d memory_limit=1 artisan db:wipe", "artisan db:wipe"),
        ("ruby bin/rails db:drop", "rails db:drop"),
        ("go run example.com/x/goose@v3 reset", "goose reset"),
        ("railway run prisma migrate reset", "prisma migrate reset"),
        ("rtk docker compose down -v", "docker compose down -v"),
        ("lvm lvremove vg/a", "lvremove vg/a"),
        ("heroku run -a shop rails db:drop", "rails db:drop"),
        ("docker run --rm postgres psql -h db", "psql -h db"),
    ],
)
def test_the_real_program_is_among_the_calls(place, command, line):
    assert line in place.lines(command)


@pytest.mark.parametrize(
    ("command", "machine", "path"),
    [
        ("ssh -i key -p 22 deploy@web rm -rf /srv/shop", "host web", "/srv/shop"),
        ("ssh web -l me 'cd app; rm -rf ~/x'", "host web", "/home/me/x"),
        ("ssh root@web 'cd /srv/shop; rm -rf old'", "host web", "/srv/shop/old"),
        ("ssh web 'rm -rf $APP/x'", "host web", "<unknown>/x"),
        ("ssh web <<'END'\nrm -rf /data\nEND", "host web", "/data"),
        ("ssh web 'bash -s' < purge.sh", "host web", "/data"),
        ("sshpass -p x ssh a ssh b rm -r /data", "host b", "/data"),
        ("ssh web docker exec db rm -r /data", "container db", "/data"),
        ("docker exec -it -u root db rm -rf /data", "container db", "/data"),
        ("docker --context x container exec -w /app web rm -r log", "container web", "/app/log"),
        ("docker compose -f a.yml exec -T db sh -c 'rm -rf /data/*'", "container db", "/data/*"),
        ("docker-compose run --rm web rm -r tmp", "container web", "/<some>/<some>/tmp"),
        ("docker run -v pg:/d alpine rm -rf /d/base", "container alpine", "/var/lib/docker/volumes/pg/base"),
        ("kubectl -n shop exec -it db-0 -c pg -- rm -rf /data", "pod db-0", "/data"),
        ("kubectl exec db-0 rm /data", "pod db-0", "/data"),
        ("gcloud compute ssh vm --command 'rm -rf /data'", "host vm", "/data"),
        ("rsync -a --delete dist/ web:/", "host web", "/<some>"),
    ],
)
def test_a_delete_on_another_machine_is_kept_apart(place, command, machine, path):
    place.write("purge.sh", "rm -rf /data\n")
    trace = place.follow(command)
    (change,) = trace.remote_effects
    assert (f"{change.call.machine.kind} {change.call.machine.name}", readable(change.path)) == (machine, path)
    assert trace.effects == []


def test_another_machine_does_not_have_this_ones_files(place):
    place.write("purge.sh", "rm -rf /data\n")
    assert place.follow(f"ssh web sh {place.folder}/purge.sh").remote_effects == []


def test_each_side_of_ssh_keeps_its_own_effects(place):
    trace = place.follow("ssh web 'sudo cat /etc/x; if (' > copy; ssh web sudo ls")
    assert [type(effect) for effect in trace.effects] == [FileChange]
    assert any(isinstance(effect, Privilege) for effect in trace.remote_effects)


def test_a_new_container_harms_only_what_is_mounted(place):
    place.write("src/a", "")
    assert place.deleted("docker run -v $PWD:/w -w /w alpine sh -c 'rm -rf src/* /etc'") == ["src/a"]
    assert place.deleted("docker run --mount type=bind,src=./src,dst=/w alpine rm -rf /w") == ["src"]
    assert place.deleted("docker run -v $PWD:/w:ro alpine rm -rf /w") == []
    assert place.follow("docker run alpine rm -rf /").remote_effects == []


@pytest.mark.parametrize(
    ("command", "deleted"),
    [
        ('$home = Join-Path $env:TEMP "trial"; Remove-Item $home -Recurse', ["~"]),
        ("Remove-Item -Recurse .git., 'src /a'", [".git", "src/a"]),
        ("foreach ($d in @('a')) { if ($d.Length -gt 0) { Remove-Item $d } }", ["a"]),
        (r'cmd /c "rd /s /q \"D:\old builds\""', ["/", "D:/old", "builds"]),
        (r'cmd /c "rd /s /q `"D:\old builds`""', ["D:/old builds"]),
        (r'cmd /c rd /s /q "D:\old builds"', ["D:/old builds"]),
        ("Invoke-Command -ComputerName web { Remove-Item a }", []),
    ],
)
def test_powershell(place, command, deleted):
    assert place.deleted(command, tool="powershell") == deleted


SEEN_THROUGH = load_cases(Path(__file__).with_name("seen_through.txt"))


def test_the_guard_judges_what_is_seen_through(lived_in):
    assert lived_in.misjudged(SEEN_THROUGH) == []


def test_no_damaged_command_crashes_a_model(lived_in):
    chance, problems = random.Random(10), set()
    for case in chance.choices(SEEN_THROUGH, k=2500):
        words = [word for word in mutated(case.command, chance).split(" ") if chance.random() < 0.85]
        env = lived_in.sandbox.env | {"SHELL": case.shell}
        problems.add(
            follow(
                " ".join(words), "powershell" if case.tool == "PowerShell" else "bash", str(lived_in.project), env
            ).problem_kind
        )
    assert problems == {"", "syntax"}
