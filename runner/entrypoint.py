"""Turns a Job's RUNNER_* variables into ansible-runner's files, runs it, and reports the hosts."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, MutableMapping, Sequence
from pathlib import Path

RUNNER = Path("/runner")
TERMINATION_LOG = Path("/dev/termination-log")
# The kubelet cuts a longer message, which would no longer be JSON.
MESSAGE_BYTES = 4096
INLINE_PLAYBOOK = "playbook.yaml"
TIMEOUTS = {
    "idle_timeout": ("RUNNER_IDLE_TIMEOUT", "600"),
    "job_timeout": ("RUNNER_JOB_TIMEOUT", "3600"),
}
DEFAULTS = {
    "ANSIBLE_HOME": "/runner/.ansible",
    # Otherwise an unreadable inventory is a warning, and the run succeeds on no host.
    "ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED": "true",
    "ANSIBLE_NOCOLOR": "true",
    "ANSIBLE_PYTHON_INTERPRETER": "auto_silent",
    "ANSIBLE_SSH_CONTROL_PATH_DIR": "/tmp/ssh-control",
    # A group is named like its NodeSet, and so may have hyphens.
    "ANSIBLE_TRANSFORM_INVALID_GROUP_CHARS": "ignore",
    "LC_ALL": "C.UTF-8",
    # ansible-core imports it at each start, whatever the keys are.
    "PYTHONWARNINGS": "ignore:DSA is deprecated",
}

Environment = MutableMapping[str, str]
# For each outcome, such as "failures", how many tasks of each host had it.
Stats = Mapping[str, Mapping[str, int]]


def write_inputs(runner: Path, command: Sequence[str], environment: Environment) -> None:
    """Takes the variables out: ansible-runner would read two of them as its own flags."""
    environment.pop("RUNNER_ROLE", None)
    playbook = environment.pop("RUNNER_PLAYBOOK", "")
    if INLINE_PLAYBOOK in command and playbook.strip() not in ("", INLINE_PLAYBOOK):
        write(runner / "project" / INLINE_PLAYBOOK, playbook)
    for variable, name in [
        ("RUNNER_CMDLINE", "cmdline"),
        ("RUNNER_EXTRA_VARS", "extravars"),
        ("RUNNER_KNOWN_HOSTS", "known_hosts"),
    ]:
        if variable in environment:
            write(runner / "env" / name, environment.pop(variable))
    if not (runner / "env/settings").exists():
        settings = {key: seconds(environment, *source) for key, source in TIMEOUTS.items()}
        write(runner / "env/settings", json.dumps(settings))


def write(path: Path, text: str) -> None:
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        sys.exit(f"error: can't write {path} ({error.strerror}); mount nothing over it")


def seconds(environment: Environment, variable: str, default: str) -> int:
    text = environment.get(variable, "").strip() or default
    if not text.isdecimal():
        sys.exit(f"error: {variable} is {text!r}; give whole seconds, or 0 for no limit")
    return int(text)


def choose_host_key_checking(runner: Path, environment: Environment) -> None:
    """An empty known_hosts counts too: it trusts no host."""
    known_hosts = runner / "env/known_hosts"
    if known_hosts.exists():
        environment["ANSIBLE_HOST_KEY_CHECKING"] = "true"
    elif "ANSIBLE_HOST_KEY_CHECKING" not in environment:
        environment["ANSIBLE_HOST_KEY_CHECKING"] = "false"
        print(
            "warning: SSH host keys are not verified. "
            f"Set RUNNER_KNOWN_HOSTS in the NodeSet's env, or mount {known_hosts}",
            file=sys.stderr,
            flush=True,
        )


def run(command: Sequence[str], environment: Environment) -> int:
    with subprocess.Popen(command, env=environment) as child:
        # A container's first process gets no signal that it doesn't handle.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda received, _: child.send_signal(received))
        status = child.wait()
    return status if status >= 0 else 128 - status


def final_stats(runner: Path) -> Stats | None:
    """A run that was cut short has none."""
    events = runner.glob("artifacts/*/job_events/[0-9]*-*.json")
    numbered = [path for path in events if not path.name.endswith("-partial.json")]
    for path in sorted(numbered, key=lambda path: -int(path.name.partition("-")[0])):
        event = json.loads(path.read_bytes())
        if event.get("event") == "playbook_on_stats":
            stats: Stats = event["event_data"]
            return stats
    return None


def summary(stats: Stats) -> str:
    """The counts are always whole. The lists lose their ends if they must."""

    def hosts(outcome: str) -> list[str]:
        return sorted(host for host, tasks in stats.get(outcome, {}).items() if tasks)

    total, failed, unreachable = len(hosts("processed")), hosts("failures"), hosts("dark")
    fields = {
        "totalHosts": total,
        "failedHosts": len(failed),
        "unreachableHosts": len(unreachable),
        "failurePercent": 100 * len({*failed, *unreachable}) // max(total, 1),
        "failedHostList": failed,
        "unreachableHostList": unreachable,
    }
    while len(message := json.dumps(fields, separators=(",", ":"))) > MESSAGE_BYTES:
        max(failed, unreachable, key=len).pop()
    return message


def main(command: Sequence[str]) -> int:
    if not command:
        sys.exit("usage: entrypoint.py ansible-runner run /runner -p PLAYBOOK -i NAME")
    environment = {**DEFAULTS, **os.environ}
    write_inputs(RUNNER, command, environment)
    choose_host_key_checking(RUNNER, environment)
    status = run(command, environment)
    try:
        if stats := final_stats(RUNNER):
            TERMINATION_LOG.write_text(summary(stats))
    except (OSError, ValueError) as error:
        # The playbook has run: failing now would have it run again.
        print(f"warning: no summary of the hosts: {error}", file=sys.stderr)
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
