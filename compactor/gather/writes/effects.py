"""Which shell commands reach outside the work tree, and what their output says of the outcome."""

import re
from itertools import pairwise
from typing import NamedTuple

from compactor.shell.command import Command
from compactor.shell.git import git_call
from compactor.shell.wrappers import operands, option_values

_LINK = r"/(?:pull|issues|merge_requests|releases/tag)/([\w.-]{1,40})"
_REFUSED = (
    r"(?mi)^ {0,4}(?:error\b|fatal:|npm (?:ERR!|error)|failed to |GraphQL:|HTTP [45]\d\d|✘|X |curl: \(\d)"
    r"|^ ! \[(?:remote )?rejected\]|^[^\n]{0,80}(?:create failed|already exists:)"
)
_REHEARSALS = frozenset("--dry-run --dryrun --help -h --check --snapshot --preview --what-if --list".split())
_NAMES_A_THING = frozenset("-f --squash --merge --rebase --auto --admin --draft --prod".split())
_VALUED = frozenset(
    """-R --repo -n --namespace --context --profile --region -t --title -b --body -F --body-file --notes -m --message
    -c --comment -o --push-option -l --label -B --base -H --head --subject -a --assignee -r --reviewer""".split()
)


class Sort(NamedTuple):
    worth: float
    once: bool  # doing it again would make a second one, so each is a fact of its own
    record: str = ""  # finds its id in the output
    proof: str = ""  # shows in the output only if it worked


PUSH = Sort(0.1, False, proof=r"(?m)^ [ *+-] [^\n]{1,200} -> |Everything up-to-date|^ - \[deleted\]")
_LASTING_PUSH = Sort(0.2, False, proof=PUSH.proof)  # it forces, deletes or tags
_SORTS = {
    Sort(0.4, True, _LINK, _LINK): """gh pr create, gh issue create, gh release create, glab mr create,
        glab issue create, glab release create""",
    Sort(0.35, True, proof=r"(?i)\b(?:merged|closed|deleted) "): """gh pr merge, gh pr close, gh issue close,
        gh release delete, gh repo create, gh repo delete, gh repo fork, gh gist create, glab mr merge""",
    Sort(0.2, True, r"#(?:issuecomment-|discussion_r)(\d{1,20})", "#issuecomment-"): """gh pr comment, gh issue comment,
        gh pr review, glab mr note, gh workflow run""",
    Sort(0.1, False): """gh pr edit, gh pr ready, gh issue edit, gh release edit, gh release upload, gh secret set,
        gh run rerun, gh run cancel""",
    Sort(0.4, True, r"(?m)^\+ (\S{1,80}@\d\S{0,30})", r"(?m)^\+ \S{1,80}@\d|^ *Published |^View at:"): """npm publish,
        pnpm publish, yarn publish, yarn npm publish, bun publish, npm unpublish, cargo publish, twine upload,
        uv publish, poetry publish, hatch publish, flit publish, gem push, dotnet nuget push, mvn deploy, mvnw deploy,
        gradle publish, gradlew publish, pod trunk push, vsce publish, changeset publish, goreleaser release""",
    Sort(0.35, False, proof=r"Apply complete!|Destroy complete!|Deploy complete!|digest: sha256:|STATUS: deployed"): """
        docker push, podman push, terraform apply, terraform destroy, tofu apply, tofu destroy, pulumi up,
        pulumi destroy, kubectl apply, kubectl delete, kubectl scale, kubectl rollout restart, kubectl rollout undo,
        helm install, helm upgrade, helm uninstall, helm rollback, cdk deploy, cdk destroy, sam deploy, sst deploy,
        serverless deploy, fly deploy, flyctl deploy, vercel deploy, netlify deploy, wrangler deploy, firebase deploy,
        wrangler pages deploy, railway up, kamal deploy, gcloud run deploy, gcloud app deploy, gcloud functions deploy,
        aws cloudformation deploy, aws lambda update-function-code, aws ecs update-service, aws s3 rm, eas submit,
        supabase functions deploy, ansible-playbook""",
    Sort(0.25, False): """alembic upgrade, alembic downgrade, prisma migrate deploy, prisma db push, supabase db push,
        rails db:migrate, rake db:migrate, flyway migrate, drizzle-kit push, drizzle-kit migrate,
        dotnet ef database update""",
}
_COMMANDS = {tuple(name.split()): sort for sort, names in _SORTS.items() for name in names.split(",")}
_PROGRAMS = frozenset(name[0] for name in _COMMANDS)
_SCRIPT_RUNNERS = frozenset("make just task npm pnpm yarn bun mise rake".split())
_WORTH_A_LOOK = _PROGRAMS | _SCRIPT_RUNNERS | {"git", "curl"}
_SCRIPT = Sort(0.3, False)
_REQUEST = Sort(0.12, False)


class Effect(NamedTuple):
    sort: Sort
    text: str  # the command, without what it sends
    title: str = ""
    topic: str = ""  # commands with one topic replace each other; by default it is the text


def effect_of(command: Command) -> Effect | None:
    program, words = command.program, command.arguments
    if not (program in _WORTH_A_LOOK or program.endswith(".sh")):
        return None
    if program == "git" and "push" not in words:
        return None
    if not _REHEARSALS.isdisjoint(word.partition("=")[0] for word in words):
        return None
    if program == "git":
        return _push(command)
    if program == "curl" or (program == "gh" and words[:1] == ["api"]):
        return _request(command)
    if program in _PROGRAMS or program in _SCRIPT_RUNNERS:
        named = [program, *operands(words, _VALUED)]
        if sort := next(filter(None, (_COMMANDS.get(tuple(named[:length])) for length in (4, 3, 2, 1))), None):
            title = "".join(option_values(words, ("--title", "-t"))[:1]) if sort.record == _LINK else ""
            return Effect(sort, _text(command.words, named), title)
        script = next((word for word in named[1:3] if word != "run"), "")
        if program in _SCRIPT_RUNNERS and re.match(r"(?:deploy|publish)(?:$|[:_-](?!check|dry|test|local))", script):
            return Effect(_SCRIPT, _text(command.words, named))
    if (program == "vercel" and "--prod" in words) or re.fullmatch(r"(?:deploy|publish|release)[\w-]*\.sh", program):
        return Effect(_SCRIPT, _text(command.words, [program, *words]))
    return None


def _text(words: list[str], named: list[str]) -> str:
    """Without any word that may be an option's value, since that could be a password."""
    values = {word for option, word in pairwise(words) if option.startswith("-") and option not in _NAMES_A_THING}
    return " ".join([word for word in named if word not in values and "$" not in word and "=" not in word][:5])


def _push(command: Command) -> Effect | None:
    action, words, _ = git_call(command)
    if action != "push" or "-n" in words:
        return None
    kept = [
        word for word in words if not word.startswith("-") or word.startswith(("-f", "--for", "-d", "--del", "--tags"))
    ]
    text = " ".join(["git push", *(word for word in kept if "$" not in word)])
    if any(re.match(r"[-:+]|v?\d+\.\d", word) for word in kept):
        return Effect(_LASTING_PUSH, text)
    return Effect(PUSH, text, topic="git push")


def _request(command: Command) -> Effect | None:
    """Only where the method is spelled out and changes something, and not on this machine."""
    words = command.arguments
    methods = option_values(words, ("-X", "--request", "--method")) + [w[2:] for w in words if w.startswith("-X")]
    method = next((m.upper() for m in methods if m.upper() in ("POST", "PUT", "PATCH", "DELETE")), "")
    target = method and next((word for word in words if re.match(r"https?://|/?(?:repos|orgs|user)/", word)), "")
    if not target or re.search(r"//(?:localhost|127\.|0\.0\.0\.0|\[::1|\$)|graphql|search|query", target):
        return None
    program = "gh api" if command.program == "gh" else "curl"
    address = target.partition("?")[0].rpartition("://")[2].rpartition("@")[2].lstrip("/")
    return Effect(_REQUEST, f"{program} {method} {address}", topic=f"{program} {method} {address.partition('/')[0]}")


def records_in(output: str, sort: Sort) -> list[str]:
    return list(dict.fromkeys(re.findall(sort.record, output))) if sort.record else []


def refusal_in(output: str) -> str:
    """The line with which the other side said no."""
    match = re.search(_REFUSED, output)
    return output[match.start() : match.start() + 1000].partition("\n")[0].strip() if match else ""
