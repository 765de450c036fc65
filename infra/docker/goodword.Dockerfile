# The feed, the workers and the wall. From the repository's root:
#   docker build -f infra/docker/goodword.Dockerfile .
FROM python:3.11.13-slim-bookworm

WORKDIR /app
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY goodword goodword
RUN pip install --no-cache-dir -c constraints.txt '.[cluster]' && rm -r goodword
# These are not in the wheel.
COPY agents agents
COPY streams streams
COPY infra infra

RUN mkdir /demo \
 && python -c "import pathlib, goodword.cli.demo_week.week as demo; demo.write_week(pathlib.Path('/demo/week.jsonl'))" \
 && useradd --uid 1000 --create-home goodword

ENV PYTHONPATH=/app PYTHONUNBUFFERED=1
USER 1000:1000
WORKDIR /home/goodword
CMD ["faust", "-A", "agents", "worker"]
