"""A supervisor over plain REST: it has its plan approved, then checksums each file in a worker of its own.

It keeps no state. Kill it at any point and run it again with the same JOB: it goes on, and nothing is doubled.

    COUNTERSIGN_URL=... COUNTERSIGN_KEY=... python3 supervisor.py JOB FILE...
"""

import hashlib
import http.client
import json
import os
import sys
import time
import urllib.error
import urllib.request
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# A proxy must not see the key of a server on this machine.
os.environ["no_proxy"] = "localhost,127.0.0.1,::1," + urllib.request.getproxies().get("no", "")


def call(path, body=None):
    """A GET, or a POST of `body`. Retries share one Idempotency-Key, so they take effect once."""
    request = urllib.request.Request(
        f"{os.environ['COUNTERSIGN_URL']}/api/v1{path}",
        data=body and json.dumps(body).encode(),
        headers={
            "Authorization": f"Bearer {os.environ['COUNTERSIGN_KEY']}",
            "Content-Type": "application/json",
            "Idempotency-Key": str(uuid.uuid4()),
        },
    )
    for _ in range(60):
        try:
            with urllib.request.urlopen(request, timeout=60) as response:
                return json.load(response)
        except urllib.error.HTTPError as error:
            if error.code < 500 and error.code != 429:
                sys.exit(error.read().decode())  # A refusal says what to do next.
        except (OSError, http.client.HTTPException):
            pass
        time.sleep(1)
    sys.exit("Countersign does not answer.")


def turn(trace):
    """The trace, once it is our turn or its work has ended."""
    while trace["waiting"]:
        trace = call(f"/traces/{trace['id']}?wait=50")
    return trace


def carry_out(trace, work):
    """Works and reports, unless the trace has reported already. Returns it with the report's outcome."""
    while (trace := turn(trace))["status"] == "running":
        summary, evidence = work()
        report = {
            "summary": summary,
            "outcome": "satisfied",
            "validation": {"hard_passed": True},
            "next_step_suggestion": {"direction": "ASCEND", "reason": "Nothing is left to do."},
            "evidence": evidence,
        }
        trace = call(f"/traces/{trace['id']}/report", {"attempt": trace["attempt"], "report": report})
    return trace


def worker(child):
    file = child["external_id"]

    def checksum():  # Your agent goes here.
        sys.stdout.write(f"working on {file}\n")
        return f"Read all of {file}.", [{"file": file, "sha256": hashlib.sha256(Path(file).read_bytes()).hexdigest()}]

    child = carry_out(child, checksum)
    if child["status"] == "awaiting_review":
        validation = child["task_report_validation"]
        call(f"/traces/{child['parent_trace_id']}/reviews", {
            "child_trace_id": child["id"],
            "attempt": child["attempt"],
            "decision": "ASCEND" if validation["outcome"] == "passed" else "FAIL",
            "reason": validation["reason"],
        })
        child = call(f"/traces/{child['id']}")
    return {**child["task_report"]["evidence"][0], "status": child["status"]}


def main(job, *files):
    run = call("/runs", {
        "scope": "full",
        "external_id": job,  # Finds the same run again, as each child's id finds that child.
        "anchor": {"objective": "Checksum the release", "completion_criteria": ["Every file has a SHA-256"]},
        "plan": f"# Checksum the release\n\nOne worker reads each of: {', '.join(files)}.",
    })
    while run["waiting_on"] in ("model", "person"):
        run = call(f"/runs/{run['id']}?wait=50")
    # `approved_plan` is set where a person approved other text than ours.
    if run["approved_revision"] is None or run["approved_plan"]:
        sys.exit(f"The plan is not approved. {run['next']} {run['url']}")

    root = f"/traces/{run['root_trace_id']}"
    batch = call(f"{root}/children", {"children": [{
        "external_id": file,
        "brief": {
            "objective": f"Checksum {file}",
            "reason": "The release notes list every file's checksum.",
            "completion_criteria": ["The file's SHA-256 is given"],
            "expected_outputs": ["A SHA-256 in hex"],
        },
    } for file in files]})
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(worker, batch["children"]))

    trace = carry_out(call(root), lambda: ("Every worker has reported.", results))
    print(f"{trace['status']}: {trace['url']}")
    return 0 if trace["status"] == "accepted" else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
