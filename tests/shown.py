"""What a snapshot shows, for assertions."""


def shown(snapshot, kind):
    return [
        fact.text
        for fact in sorted(snapshot.facts, key=lambda f: f.line)
        if fact.kind == kind and fact.state != "dropped"
    ]


def retired(snapshot, kind):
    return {fact.text: fact.reason for fact in snapshot.facts if fact.kind == kind and fact.retired}
