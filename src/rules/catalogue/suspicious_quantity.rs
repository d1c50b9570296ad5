use super::prelude::*;
use crate::explanation::{UnitSlip, unit_slips};

pub static RULE: Rule = Rule {
    id: "suspicious-quantity",
    category: Category::Ineffective,
    severity: Severity::Warning,
    traits: Traits { evidence: Evidence::Field, ..Traits::USUAL },
    summary: "A quantity has a unit that cannot have been meant.",
    details: "
`m` means thousandths, so `memory: 512m` is half a byte, and `memory: 512` is 512 bytes. `cpu: 500`
is five hundred cores. Quiet for large figures in `m`, such as `1288490188800m`, which is how the
API server prints 1.2Gi.
",
    bad: Example::PodSpec(
        1,
        "
containers:
  - name: app
    image: web:1
    resources: {requests: {memory: 512m}}
",
    ),
    good: Example::PodSpec(
        1,
        "
containers:
  - name: app
    image: web:1
    resources: {requests: {memory: 512Mi}}
",
    ),
    check: Check::Template(check),
};

fn check(case: &SubjectContext<'_>) -> Vec<Finding> {
    let slips = unit_slips(case.spec, &case.fleet.nodes, &case.context.project.sources);
    let finding = |UnitSlip { resource, span, written, actual, meant }| {
        case.remark(&RULE, format!("{resource} {written} is {actual}"))
            .mark(span, actual)
            .help(format!("did you mean {meant}?"))
            .propose(Proposal::replace(span, &written, &meant))
    };
    slips.into_iter().map(finding).collect()
}
