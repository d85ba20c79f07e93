# For a release, pin the base too: --build-arg BASE=python:3.12-slim@sha256:...
ARG BASE=python:3.12-slim
FROM ${BASE}

WORKDIR /app
COPY requirements.txt .
RUN pip install --no-cache-dir --requirement requirements.txt
COPY cronjobs cronjobs
# The root is read-only at run time, so Python cannot cache its bytecode then.
RUN python -m compileall -q cronjobs

# A number, because runAsNonRoot cannot check a name.
USER 65532:65532
# No shell in front: Python must be PID 1 to get SIGTERM. The chart names the job to run.
CMD ["python", "-m", "cronjobs.dispatcher"]
