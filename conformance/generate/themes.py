"""The themes by name."""

from collections.abc import Callable

from conformance import cases
from conformance.generate import pod_themes, workloads
from conformance.generate.draft import Draft
from conformance.objects import Json

THEMES: dict[str, Callable[[Draft], None]] = {
    "nodes": pod_themes.node_choice,
    "topology": pod_themes.topology,
    "owners": pod_themes.owners,
    "admission": pod_themes.admission,
    "resources": pod_themes.resources,
    "crowded": pod_themes.crowded,
    "budgets": pod_themes.budgets,
    "nominees": pod_themes.nominees,
    "storage": pod_themes.claims,
    "provisioning": pod_themes.provisioning,
    "attachments": pod_themes.attachments,
    "workloads": workloads.workloads,
}


def generate(theme: str, seed: int) -> list[Json]:
    draft = Draft(f"{theme}-{seed}")
    THEMES[theme](draft)
    return cases.unshared(draft.objects)
