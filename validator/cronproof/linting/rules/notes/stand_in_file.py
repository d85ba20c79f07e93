"""Something that a target needs is not in the repository, so it got a stand-in.

That is a value which a pipeline supplies, an encrypted file, a remote dependency, or a file that git ignores,
such as `.env`. What depends on it is not judged, and the rest of each CronJob is checked as usual.
"""

HELP = "nothing needs to change; to have that checked too, pass --set or --fetch, or create the file first"
