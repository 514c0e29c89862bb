"""What the node tier's two hosts can't show."""

import json
import tempfile
import unittest
from pathlib import Path

import entrypoint


class Summary(unittest.TestCase):
    def test_a_rescued_host_has_not_failed(self) -> None:
        stats = {"processed": {"a": 1, "b": 1}, "failures": {"a": 0}, "dark": {"b": 1}}
        summary = json.loads(entrypoint.summary(stats))
        self.assertEqual(summary["failedHostList"], [])
        self.assertEqual(summary["unreachableHostList"], ["b"])
        self.assertEqual(summary["failurePercent"], 50)

    def test_a_large_fleet_fits_and_keeps_its_counts(self) -> None:
        hosts = {f"compute-{number}": 1 for number in range(1000)}
        message = entrypoint.summary({"processed": hosts, "failures": hosts})
        self.assertLessEqual(len(message.encode()), entrypoint.MESSAGE_BYTES)
        self.assertEqual(json.loads(message)["failedHosts"], 1000)


class Inputs(unittest.TestCase):
    def setUp(self) -> None:
        self.runner = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.runner / "env").mkdir()
        (self.runner / "project").mkdir()

    def test_a_name_is_not_taken_for_a_playbook(self) -> None:
        for name in ("site.yaml", "playbook.yaml"):
            environment = {"RUNNER_PLAYBOOK": f"\n{name}\n\n", "RUNNER_ROLE": "\nweb\n\n"}
            entrypoint.write_inputs(self.runner, ["-p", name], environment)
            self.assertEqual(list((self.runner / "project").iterdir()), [])
            self.assertEqual(environment, {})

    def test_timeouts_have_defaults_and_must_be_numbers(self) -> None:
        with self.assertRaisesRegex(SystemExit, "RUNNER_JOB_TIMEOUT is '1h'"):
            entrypoint.write_inputs(self.runner, [], {"RUNNER_JOB_TIMEOUT": "1h"})
        entrypoint.write_inputs(self.runner, [], {"RUNNER_JOB_TIMEOUT": "90"})
        settings = json.loads((self.runner / "env/settings").read_text())
        self.assertEqual(settings, {"idle_timeout": 600, "job_timeout": 90})

    def test_an_empty_known_hosts_still_turns_the_check_on(self) -> None:
        environment = {"RUNNER_KNOWN_HOSTS": "", "ANSIBLE_HOST_KEY_CHECKING": "false"}
        entrypoint.write_inputs(self.runner, [], environment)
        entrypoint.choose_host_key_checking(self.runner, environment)
        self.assertEqual(environment, {"ANSIBLE_HOST_KEY_CHECKING": "true"})
