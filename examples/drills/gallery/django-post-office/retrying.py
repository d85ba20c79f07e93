from datetime import timedelta

from settings import *  # noqa: F403

POST_OFFICE = {"MAX_RETRIES": 3, "RETRY_INTERVAL": timedelta(0), "BATCH_SIZE": 1}
