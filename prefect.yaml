# Deploys citewatch's flows to a Prefect server; docs/operating.md has the steps.
# Put this file beside citewatch.toml, on the machine whose worker has citewatch installed.
# Secrets belong in the worker's environment or in Secret blocks (the `secret_blocks` setting), never here.
# There is no concurrency limit: the store's own lock keeps runs apart, and a killed run frees it.
name: citewatch

definitions:
  work_pool: &work_pool
    name: citewatch
    job_variables:
      env:
        PREFECT_LOGGING_EXTRA_LOGGERS: citewatch
        PREFECT_LOGGING_TO_API_WHEN_MISSING_FLOW: ignore

deployments:
  - name: nightly
    entrypoint: citewatch.flows.nightly.nightly
    work_pool: *work_pool
    tags: [citewatch]
    schedules:
      - cron: "0 3 * * *"
        timezone: UTC

  - name: recheck
    entrypoint: citewatch.flows.recheck.recheck
    work_pool: *work_pool
    tags: [citewatch]

  - name: backfill
    entrypoint: citewatch.flows.backfill.backfill
    work_pool: *work_pool
    tags: [citewatch]

  - name: maintenance
    entrypoint: citewatch.flows.maintenance.maintenance
    work_pool: *work_pool
    tags: [citewatch]
