"""The subcommands. Each module has `configure(parser)` and `run(args)`, which returns the exit code."""

# ruff: noqa: F401
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # they are loaded by name, which import-linter cannot see
    import cronproof.commands.completion
    import cronproof.commands.diff
    import cronproof.commands.explain
    import cronproof.commands.importing
    import cronproof.commands.lint
    import cronproof.commands.list
    import cronproof.commands.migrate
    import cronproof.commands.pin
    import cronproof.commands.preflight
    import cronproof.commands.rules
    import cronproof.commands.simulate
    import cronproof_alerts.commands.backfill
    import cronproof_alerts.commands.exporter
    import cronproof_alerts.commands.history
    import cronproof_alerts.commands.pause
    import cronproof_alerts.commands.resume
    import cronproof_alerts.commands.status
    import cronproof_alerts.commands.trigger
    import cronproof_alerts.commands.write_off
    import cronproof_e2e.doctor
    import cronproof_e2e.drill.command

COMMANDS = {
    "lint": ("cronproof.commands.lint", "check CronJobs in files, charts, kustomizations or a cluster"),
    "list": ("cronproof.commands.list", "list every CronJob that a repository or a cluster deploys"),
    "rules": ("cronproof.commands.rules", "list the rules, or describe one"),
    "explain": ("cronproof.commands.explain", "say what a schedule means and when it runs"),
    "simulate": ("cronproof.commands.simulate", "play the CronJob and Job controllers over a window"),
    "diff": ("cronproof.commands.diff", "say what deploying a change will do to the runs"),
    "import": ("cronproof.commands.importing", "turn CronJobs or a crontab into values for the chart"),
    "pin": ("cronproof.commands.pin", "write each image's digest beside its tag"),
    "migrate": ("cronproof.commands.migrate", "bring stored values for the chart up to date"),
    "preflight": ("cronproof.commands.preflight", "say whether CronJobs can start in a cluster"),
    "drill": ("cronproof_e2e.drill.command", "break a CronJob on purpose and show whether it survives"),
    "doctor": ("cronproof_e2e.doctor", "say which cluster drills would get here, and what is missing"),
    "status": ("cronproof_alerts.commands.status", "show which CronJobs are overdue, and why"),
    "history": ("cronproof_alerts.commands.history", "list a CronJob's slots, and what became of each"),
    "exporter": ("cronproof_alerts.commands.exporter", "record each slot, and serve due times to Prometheus"),
    "trigger": ("cronproof_alerts.commands.trigger", "run a CronJob by hand, safely and on the record"),
    "backfill": ("cronproof_alerts.commands.backfill", "run past slots in order, each once"),
    "write-off": ("cronproof_alerts.commands.write_off", "give up owed slots, and record who and why"),
    "pause": ("cronproof_alerts.commands.pause", "suspend CronJobs, and record who, why and until when"),
    "resume": ("cronproof_alerts.commands.resume", "end a pause, and say whether a run will start at once"),
    "completion": ("cronproof.commands.completion", "print a shell completion script"),
}
