# Deploys citewatch's flows to a Prefect server; docs/operating.md has the steps.
# Put this file beside citewatch.toml, on the machine whose worker has citewatch installed.
# Secrets belong in the worker's environment or in Secret blocks (the `secret_blocks` setting), never here.
name: citewatch

definitions:
  work_pool: &work_pool
    name: citewatch
    job_variables:
      env:
        PREFECT_LOGGING_EXTRA_LOGGERS: citewatch
  one_at_a_time: &one_at_a_time
    limit: 1
    collision_strategy: CANCEL_NEW

deployments:
  - name: nightly
    entrypoint: citewatch.flows.nightly.nightly
    work_pool: *work_pool
    concurrency_limit: *one_at_a_time
    schedules:
      - cron: "0 3 * * *"
        timezone: UTC

  - name: recheck
    entrypoint: citewatch.flows.recheck.recheck
    work_pool: *work_pool
    concurrency_limit: *one_at_a_time

  - name: backfill
    entrypoint: citewatch.flows.backfill.backfill
    work_pool: *work_pool
    concurrency_limit: *one_at_a_time
