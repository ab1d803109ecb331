// An export holds each session's panel in a template, and asks nobody for anything.
function showExported() {
  for (const part of ["session", "pane"]) update(byId(part), byId(`${part}:${chosen("session")}`)?.innerHTML ?? "");
}

addEventListener("hashchange", () => select(showExported));
select(showExported);
