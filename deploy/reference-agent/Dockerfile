# The shop's assistant of evals/gateway. Build it from the root of the checkout:
#   docker build --file deploy/reference-agent/Dockerfile --tag reference-agent .
ARG BASE=python:3.12-slim
FROM ${BASE}
COPY evals/gateway/agent.py /app/agent.py
ENV PORT=8080 PYTHONUNBUFFERED=1 PYTHONDONTWRITEBYTECODE=1
USER 65532:65532
# With --skipping, one of the example's nine cases fails with MISSING_GUARD.
ENTRYPOINT ["python3", "/app/agent.py", "--skipping"]
