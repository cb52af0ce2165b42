"""Sessions and the audit trail."""

import contextlib
import json
import sqlite3

from .. import inputs
from ..job import Job, Step, scenario

SESSION = {"sessionId": "long"}
CALLS_IN_A_RUN = 50  # of two audit rows each


def conversation(stage, size):
    """Returns the path of an exported conversation with that many messages, of 500 bytes."""
    text = inputs.source(size * 500)
    entries = [
        {
            "version": 1,
            "type": "message",
            "message": {
                "role": "assistant" if number % 2 else "user",
                "time": 1_799_000_000_000 + number,
                "parts": [{"type": "text", "text": f"Note {number}: {text[at : at + 500]}"}],
            },
        }
        for number, at in enumerate(range(0, len(text), 500))
    ]
    document = {"format": "seepient-conversation", "version": 1, "entries": entries}
    return stage.write("conversation.json", json.dumps(document))


@scenario("turns", "A session of {} turns, each of which sends all before it", 500, needs=100)
def turns(stage, size):
    return Job(SESSION, verb=("chat", size), answer=" ".join(inputs.lines(10)), delta_size=16)


@scenario("resume", "A turn in a stored session of {} messages", 20_000)
def resume(stage, size):
    stage.seepient("sessions", "import", "long", conversation(stage, size))
    return Job(SESSION, verb=("chat", 1), prompt_has=f"Note {size - 1}:")


@scenario("export", "Exporting a session of {} messages", 20_000)
def export(stage, size):
    stage.seepient("sessions", "import", "long", conversation(stage, size))
    return Job(verb=None, command=("sessions", "export", "long"), prints=f"Note {size - 1}:")


def audit_trail(stage, rows):
    """Has the library write a trail, and returns the run and the hash of its last row."""

    def write():
        step = Step([("echo", {"text": "echoed"})] * CALLS_IN_A_RUN, "echoed")
        runs = rows // CALLS_IN_A_RUN // 2
        stage.lay_down(Job(verb=("ask", runs, min(runs, 8)), steps=[step], delta_size=64))

    stage.share_state(f"audit-{rows}", write)
    with contextlib.closing(sqlite3.connect(stage.state / "seepient.db")) as database:
        query = "SELECT run, hash FROM audit ORDER BY id DESC LIMIT 1"
        return database.execute(query).fetchone()


@scenario("audit-verify", "Verifying an audit trail of {} rows", 10**6, is_slow=True)
def audit_verify(stage, size):
    _, last_hash = audit_trail(stage, size)
    return Job(verb=("verify",), prints=f"{size}:{last_hash}")


@scenario("audit-run", "Listing one run's audit rows among {}", 10**6, needs=1)
def audit_run(stage, size):
    run, last_hash = audit_trail(stage, size)
    return Job(verb=("list", run), prints=last_hash)


@scenario("audit-export", "Exporting {} audit rows", 100_000)
def audit_export(stage, size):
    _, last_hash = audit_trail(stage, size)
    return Job(verb=None, command=("audit", "export"), prints=last_hash)
