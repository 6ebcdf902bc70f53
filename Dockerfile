ARG BASE=python:3.11-slim-bookworm
FROM ${BASE}

# DVC asks for a user name, which the id given to `--user` may not have.
ENV PATH=/opt/venv/bin:$PATH USER=audit DVC_NO_ANALYTICS=1 MPLCONFIGDIR=/tmp/matplotlib
COPY requirements.lock /tmp/
RUN python3 -m venv /opt/venv \
 && pip install --no-cache-dir --require-hashes -r /tmp/requirements.lock

# The project stays, for `--entrypoint rebuild` to run its pipeline.
COPY . /opt/cohort-audit
RUN pip install --no-cache-dir --no-deps /opt/cohort-audit \
 && chmod -R a+rX /opt/cohort-audit \
 && ln -s /opt/cohort-audit/scripts/rebuild /opt/venv/bin/

# Open to every user id, so that `--user` can match the owner of a mounted folder.
RUN useradd --create-home --uid 1000 audit && install -d -m 1777 /app /app/data /app/results
USER audit
WORKDIR /app
ENTRYPOINT ["cohort-audit"]
CMD ["reproduce"]
