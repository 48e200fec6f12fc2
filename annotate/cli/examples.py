"""An example of each command, for `--help` and the reference."""

EXAMPLES = {
    "demo": "",
    "init": "my-study --items pairs.csv",
    "add": "my-study --items more.csv",
    "design": "my-study --comparisons 200 --adaptive",
    "preview": "my-study",
    "translate": "my-study --language es",
    "rehearse": "my-study --limit 2",
    "gold list": "my-study",
    "gold retire": "my-study --flagged",
    "gold promote": "my-study --votes 3",
    "gold build": "--wordnet wordnet -o gold.csv",
    "publish": "my-study --limit 5",
    "status": "my-study",
    "collect": "my-study",
    "review": "my-study --keep Ana",
    "watch": "my-study --every 5m",
    "close": "my-study",
    "invite": "my-study Ana Ben",
    "recruit": "my-study --places 20",
    "payouts": "my-study --format csv",
    "bonus": "my-study Ana --amount 1.50 --reason Thanks",
    "complaints": "my-study",
    "consents": "my-study --format csv",
    "erase": "my-study Ben",
    "serve": "my-study --port 8080",
    "keys": "my-market --requester lab --balance 500",
    "exec": "my-market -- python old_script.py",
    "deploy": "my-lab --domain label.example.org",
    "backup": "my-lab -o backup.zip",
    "restore": "backup.zip my-lab",
    "move": "my-lab --to postgresql:///annotate",
    "agreement": "my-study --format latex",
    "rank": "battles.csv --format latex",
    "adjudicate": "my-study --from expert.csv",
    "export": "my-study -o labels.csv",
    "workers": "my-study",
    "report": "my-study -o report.html",
    "model train": "labels.csv -o model.json",
    "model predict": "model.json pairs.csv -o guesses.csv",
    "model axioms": "guesses.csv -o axioms.pl",
    "model entail": "guesses.csv --test problems.tsv",
    "model probe": "problems.tsv --target label",
    "audit": "my-audit --predictions guesses.csv",
}


def example(name: str) -> str:
    """Return a command's example, or for a group of commands, that of its first."""
    first = next(known for known in EXAMPLES if name in (known, known.split()[0]))
    return f"annotate {first} {EXAMPLES[first]}".strip()
