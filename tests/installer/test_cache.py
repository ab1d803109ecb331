"""The cache of rendered templates saves time, and decides nothing."""

import random
import sys

from tests.support.sandbox import BIN
from tests.support.upstream import picture
from unity_installer.source import template
from unity_installer.source.location import Source


def renders(project, *arguments):
    done = project.sandbox.run(sys.executable, "-X", "importtime", BIN / "unity", "install", *arguments, cwd=project)
    return "copier" in done.stderr


def installed(project):
    return {path: file for path, file in picture(project).items() if ".unity-state" not in path}


def test_copier_runs_only_for_content_that_is_new(sandbox, upstream):
    assert renders(first := sandbox.repository("first"))
    assert not renders(second := sandbox.repository("second"))
    assert installed(first) == installed(second)
    upstream.write("README.md", "No part of the template.\n")
    upstream.commit()
    assert not renders(second)
    (upstream / "template/.claude/GUIDE.md").chmod(0o755)
    upstream.commit()
    assert renders(second) and (second / ".claude/GUIDE.md").stat().st_mode & 0o100
    assert renders(second, "--shared")


def test_a_damaged_or_unwritable_cache_changes_no_result(app, sandbox):
    rng, cache = random.Random(0), sandbox.home / ".cache/unity-workflow/templates"
    one, other = sorted(cache.iterdir())
    sound = {path: path.read_bytes() for path in (one, other)}
    damages = [
        lambda path: sound[path][: rng.randrange(len(sound[path]))],
        lambda path: sound[path].replace(b"Go.", b"No."),
        lambda path: sound[other if path == one else one],
    ]
    for number, damage in enumerate(damages):
        for path in sound:
            path.write_bytes(damage(path))
        (project := sandbox.repository(f"damaged-{number}")).unity("install")
        assert installed(project) == installed(app)
    (project := sandbox.repository("no-cache")).unity("install", env={"XDG_CACHE_HOME": str(app / "README.md")})
    assert installed(project) == installed(app)


def test_a_cached_commit_is_not_offered_for_a_source_that_lacks_it(app, upstream, sandbox):
    other = sandbox.repository("other")
    done = other.unity("install", upstream.git("rev-parse", "HEAD"), "--source", other, expect=1)
    assert "does not offer that commit" in done.stderr


def test_the_bootstrap_can_fill_it(sandbox, upstream, in_sandbox):
    template.fill_cache(upstream.path, Source(str(upstream)))
    del sandbox.env["UNITY_REPO_URL"]
    assert not renders(sandbox.repository("own")) and not renders(sandbox.repository("team"), "--shared")
