"""The rules of a spec with `compare`: one rule in place of robots, fetch and extract."""

from msgspec.structs import replace

from pipeline.compare import INSTALL, RULES_VERSION, is_installed
from pipeline.model.comparison import decisions_file
from pipeline.model.errors import SettingsError, WinnowError
from pipeline.model.spec import Spec
from pipeline.stages.run import shops
from pipeline.store.files import disk
from pipeline.tasks.rules import RULES, Rule, Work


def _config(work: Work) -> object:
    workspace, spec = work.workspace, work.spec
    assert spec.compare
    return (
        spec.compare,
        RULES_VERSION,
        shops.tables(workspace, spec.compare),  # no file shows that a price was confirmed again
        workspace.clock.stamp()[:10],  # prices and rates age
        # doit hashes a file after the task, and would miss a decision that was made meanwhile.
        disk.signature(workspace.path(decisions_file(spec.name))),
    )


def _compare(work: Work) -> None:
    if not is_installed():
        raise SettingsError(f"a comparison needs its extra: {INSTALL}")
    from pipeline.stages.comparison import compare

    compare(work.workspace, work.spec, reuse=not work.forgotten)


COMPARE = Rule(
    name="compare",
    doc="Match the offers of a comparison's shops, and price them",
    writes=("links.jsonl", "suggestions.jsonl", "rows.jsonl"),
    cleans=("links.jsonl", "suggestions.jsonl", "rows.jsonl"),
    config=_config,
    run=_compare,
)
ALL_RULES = (*RULES, COMPARE)


def rules_of(spec: Spec | WinnowError) -> tuple[Rule, ...]:
    if isinstance(spec, WinnowError) or spec.compare is None:
        return RULES
    tables = (f"../{name}/accepted.jsonl" for name in spec.compare.sources)
    stats, gate, deliver = (rule for rule in RULES if rule.name in ("stats", "gate", "deliver"))
    return (
        replace(COMPARE, reads=(*tables, f"../../{decisions_file(spec.name)}")),
        replace(stats, reads=("rows.jsonl",)),
        replace(gate, reads=("rows.jsonl", "stats.json")),
        deliver,
    )
