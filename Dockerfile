ARG BASE=python:3.11-slim-bookworm
FROM ${BASE}

ENV PATH=/opt/venv/bin:$PATH DVC_NO_ANALYTICS=1 MPLCONFIGDIR=/tmp/matplotlib
COPY requirements.lock /tmp/
RUN python3 -m venv /opt/venv \
 && pip install --no-cache-dir --require-hashes -r /tmp/requirements.lock

COPY . /tmp/source
RUN pip install --no-cache-dir --no-deps /tmp/source && rm -r /tmp/source

# Open to every user id, so that `--user` can match the owner of a mounted folder.
RUN useradd --create-home --uid 1000 audit && install -d -m 1777 /app /app/data /app/results
USER audit
WORKDIR /app
ENTRYPOINT ["cohort-audit"]
CMD ["reproduce"]
