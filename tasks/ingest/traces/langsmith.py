"""LangSmith: runs, alone or with their children, as the SDK sends them and the API and exports give them."""

from citewatch.tasks.ingest.traces.span import TraceSpan
from citewatch.tasks.ingest.values import Object, first, mapping, mappings, text, unpacked


def spans_of(value: Object) -> list[TraceSpan] | None:
    if not text(value.get("run_type")) or value.keys().isdisjoint(("inputs", "outputs")):
        return None
    spans, runs = [], [value]
    while runs:
        run = runs.pop()
        runs += reversed(mappings(run.get("child_runs")))
        # The other runs are tools, retrievers, and steps that only pass values on.
        if run.get("run_type") == "llm" or (run.get("run_type") == "chain" and not run.get("parent_run_id")):
            metadata = mapping(mapping(unpacked(run.get("extra"))).get("metadata"))
            fields = run | metadata | {"model": metadata.get("ls_model_name")}
            spans.append(TraceSpan(first(run, "trace_id", "id"), run.get("start_time"), run.get("outputs"), fields))
    return spans
