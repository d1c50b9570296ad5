
using namespace System.Management.Automation
using namespace System.Management.Automation.Language

Register-ArgumentCompleter -Native -CommandName 'schedlint' -ScriptBlock {
    param($wordToComplete, $commandAst, $cursorPosition)

    $commandElements = $commandAst.CommandElements
    $command = @(
        'schedlint'
        for ($i = 1; $i -lt $commandElements.Count; $i++) {
            $element = $commandElements[$i]
            if ($element -isnot [StringConstantExpressionAst] -or
                $element.StringConstantType -ne [StringConstantType]::BareWord -or
                $element.Value.StartsWith('-') -or
                $element.Value -eq $wordToComplete) {
                break
        }
        $element.Value
    }) -join ';'

    $completions = @(switch ($command) {
        'schedlint' {
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'The kubectl context for --live and collect [default: the current one]')
            [CompletionResult]::new('--cluster', '--cluster', [CompletionResultType]::ParameterName, 'Cluster state to judge against; its objects are not reported on. Repeatable')
            [CompletionResult]::new('--kube-version', '--kube-version', [CompletionResultType]::ParameterName, 'Answer as this Kubernetes version [default: the newest kubelet among the nodes, else 1.34]')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'Check only this configured environment [default: all of them, when there is no INPUT]. Repeatable')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'Values for a chart named as INPUT. Repeatable, and the last wins')
            [CompletionResult]::new('--values', '--values', [CompletionResultType]::ParameterName, 'Values for a chart named as INPUT. Repeatable, and the last wins')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The namespace of manifests that name none [default: default]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The namespace of manifests that name none [default: default]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The configuration [default: the nearest .schedlint.yaml in or above the working folder]')
            [CompletionResult]::new('--base', '--base', [CompletionResultType]::ParameterName, 'Report only what is new or worse than at this git revision')
            [CompletionResult]::new('--baseline', '--baseline', [CompletionResultType]::ParameterName, 'Do not report the findings that this file lists')
            [CompletionResult]::new('--write-baseline', '--write-baseline', [CompletionResultType]::ParameterName, 'Record today''s findings in this file, so that only new ones are reported')
            [CompletionResult]::new('--min-severity', '--min-severity', [CompletionResultType]::ParameterName, 'Hide findings below this severity [default: warning]')
            [CompletionResult]::new('--fail-on', '--fail-on', [CompletionResultType]::ParameterName, 'Exit 1 on a finding of this severity or worse [default: error]')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the result')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour; NO_COLOR is honoured')
            [CompletionResult]::new('--live', '--live', [CompletionResultType]::ParameterName, 'Read the cluster through your kubectl: as the input, or beside an INPUT as --cluster')
            [CompletionResult]::new('--complete', '--complete', [CompletionResultType]::ParameterName, 'The input is the whole cluster: what it lacks does not exist, and nothing is assumed')
            [CompletionResult]::new('--no-render', '--no-render', [CompletionResultType]::ParameterName, 'Run neither helm nor kustomize')
            [CompletionResult]::new('--no-cache', '--no-cache', [CompletionResultType]::ParameterName, 'Render afresh, and store no render in the cache')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-stdin', '--no-stdin', [CompletionResultType]::ParameterName, 'With no INPUT, leave standard input alone: check the configured paths, else `.`')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'List the skipped files, and everything that long output leaves out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'List the skipped files, and everything that long output leaves out')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Show the findings and a closing line for each environment, as suits a hook')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Show the findings and a closing line for each environment, as suits a hook')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('-V', '-V ', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('--version', '--version', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('check', 'check', [CompletionResultType]::ParameterValue, 'Lint, place every workload, and explain each one that does not fit (the default)')
            [CompletionResult]::new('explain', 'explain', [CompletionResultType]::ParameterValue, 'Show one subject in full: every node, every reason, and the ranking of the nodes that fit')
            [CompletionResult]::new('nodes', 'nodes', [CompletionResultType]::ParameterValue, 'Show each node: its state, its taints, its requests against allocatable, and its largest tenants')
            [CompletionResult]::new('matrix', 'matrix', [CompletionResultType]::ParameterValue, 'Show which workloads fit on which groups of nodes')
            [CompletionResult]::new('what-if', 'what-if', [CompletionResultType]::ParameterValue, 'Show who is displaced by a change to the nodes, and who then cannot come back')
            [CompletionResult]::new('capacity', 'capacity', [CompletionResultType]::ParameterValue, 'Show the free room by pool and zone, the nodes to add for all that is Pending, or how many more replicas fit')
            [CompletionResult]::new('fix', 'fix', [CompletionResultType]::ParameterValue, 'Apply checked fixes, or print them as a patch')
            [CompletionResult]::new('init', 'init', [CompletionResultType]::ParameterValue, 'Look at this repository, write .schedlint.yaml, and say what to do next')
            [CompletionResult]::new('lsp', 'lsp', [CompletionResultType]::ParameterValue, 'Serve an editor, with the Language Server Protocol on standard input and output')
            [CompletionResult]::new('fetch', 'fetch', [CompletionResultType]::ParameterValue, 'Bring the remote charts, dependencies and bases that the input names into the cache, with your helm and git')
            [CompletionResult]::new('snapshot', 'snapshot', [CompletionResultType]::ParameterValue, 'Cut a dump down to a small, sorted file that gives the same verdicts and is safe to commit')
            [CompletionResult]::new('collect', 'collect', [CompletionResultType]::ParameterValue, 'Print a dump of the cluster, through your kubectl, that is safe to attach to a ticket')
            [CompletionResult]::new('rules', 'rules', [CompletionResultType]::ParameterValue, 'List the rules, or explain one')
            [CompletionResult]::new('completions', 'completions', [CompletionResultType]::ParameterValue, 'Print completions for a shell, or the man page')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'schedlint;check' {
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'The kubectl context for --live and collect [default: the current one]')
            [CompletionResult]::new('--cluster', '--cluster', [CompletionResultType]::ParameterName, 'Cluster state to judge against; its objects are not reported on. Repeatable')
            [CompletionResult]::new('--kube-version', '--kube-version', [CompletionResultType]::ParameterName, 'Answer as this Kubernetes version [default: the newest kubelet among the nodes, else 1.34]')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'Check only this configured environment [default: all of them, when there is no INPUT]. Repeatable')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'Values for a chart named as INPUT. Repeatable, and the last wins')
            [CompletionResult]::new('--values', '--values', [CompletionResultType]::ParameterName, 'Values for a chart named as INPUT. Repeatable, and the last wins')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The namespace of manifests that name none [default: default]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The namespace of manifests that name none [default: default]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The configuration [default: the nearest .schedlint.yaml in or above the working folder]')
            [CompletionResult]::new('--base', '--base', [CompletionResultType]::ParameterName, 'Report only what is new or worse than at this git revision')
            [CompletionResult]::new('--baseline', '--baseline', [CompletionResultType]::ParameterName, 'Do not report the findings that this file lists')
            [CompletionResult]::new('--write-baseline', '--write-baseline', [CompletionResultType]::ParameterName, 'Record today''s findings in this file, so that only new ones are reported')
            [CompletionResult]::new('--min-severity', '--min-severity', [CompletionResultType]::ParameterName, 'Hide findings below this severity [default: warning]')
            [CompletionResult]::new('--fail-on', '--fail-on', [CompletionResultType]::ParameterName, 'Exit 1 on a finding of this severity or worse [default: error]')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the result')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour; NO_COLOR is honoured')
            [CompletionResult]::new('--live', '--live', [CompletionResultType]::ParameterName, 'Read the cluster through your kubectl: as the input, or beside an INPUT as --cluster')
            [CompletionResult]::new('--complete', '--complete', [CompletionResultType]::ParameterName, 'The input is the whole cluster: what it lacks does not exist, and nothing is assumed')
            [CompletionResult]::new('--no-render', '--no-render', [CompletionResultType]::ParameterName, 'Run neither helm nor kustomize')
            [CompletionResult]::new('--no-cache', '--no-cache', [CompletionResultType]::ParameterName, 'Render afresh, and store no render in the cache')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-stdin', '--no-stdin', [CompletionResultType]::ParameterName, 'With no INPUT, leave standard input alone: check the configured paths, else `.`')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'List the skipped files, and everything that long output leaves out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'List the skipped files, and everything that long output leaves out')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Show the findings and a closing line for each environment, as suits a hook')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Show the findings and a closing line for each environment, as suits a hook')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'schedlint;explain' {
            [CompletionResult]::new('--for', '--for', [CompletionResultType]::ParameterName, 'The subject: `web`, `shop/web` or `deploy/web`. Without it, every workload and unbound Pod')
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'The kubectl context for --live and collect [default: the current one]')
            [CompletionResult]::new('--cluster', '--cluster', [CompletionResultType]::ParameterName, 'Cluster state to judge against; its objects are not reported on. Repeatable')
            [CompletionResult]::new('--kube-version', '--kube-version', [CompletionResultType]::ParameterName, 'Answer as this Kubernetes version [default: the newest kubelet among the nodes, else 1.34]')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'Check only this configured environment [default: all of them, when there is no INPUT]. Repeatable')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'Values for a chart named as INPUT. Repeatable, and the last wins')
            [CompletionResult]::new('--values', '--values', [CompletionResultType]::ParameterName, 'Values for a chart named as INPUT. Repeatable, and the last wins')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The namespace of manifests that name none [default: default]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The namespace of manifests that name none [default: default]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The configuration [default: the nearest .schedlint.yaml in or above the working folder]')
            [CompletionResult]::new('--base', '--base', [CompletionResultType]::ParameterName, 'Report only what is new or worse than at this git revision')
            [CompletionResult]::new('--baseline', '--baseline', [CompletionResultType]::ParameterName, 'Do not report the findings that this file lists')
            [CompletionResult]::new('--write-baseline', '--write-baseline', [CompletionResultType]::ParameterName, 'Record today''s findings in this file, so that only new ones are reported')
            [CompletionResult]::new('--min-severity', '--min-severity', [CompletionResultType]::ParameterName, 'Hide findings below this severity [default: warning]')
            [CompletionResult]::new('--fail-on', '--fail-on', [CompletionResultType]::ParameterName, 'Exit 1 on a finding of this severity or worse [default: error]')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the result')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour; NO_COLOR is honoured')
            [CompletionResult]::new('--alone', '--alone', [CompletionResultType]::ParameterName, 'Judge each subject against the pods already bound, ignoring the other subjects')
            [CompletionResult]::new('--live', '--live', [CompletionResultType]::ParameterName, 'Read the cluster through your kubectl: as the input, or beside an INPUT as --cluster')
            [CompletionResult]::new('--complete', '--complete', [CompletionResultType]::ParameterName, 'The input is the whole cluster: what it lacks does not exist, and nothing is assumed')
            [CompletionResult]::new('--no-render', '--no-render', [CompletionResultType]::ParameterName, 'Run neither helm nor kustomize')
            [CompletionResult]::new('--no-cache', '--no-cache', [CompletionResultType]::ParameterName, 'Render afresh, and store no render in the cache')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-stdin', '--no-stdin', [CompletionResultType]::ParameterName, 'With no INPUT, leave standard input alone: check the configured paths, else `.`')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'List the skipped files, and everything that long output leaves out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'List the skipped files, and everything that long output leaves out')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Show the findings and a closing line for each environment, as suits a hook')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Show the findings and a closing line for each environment, as suits a hook')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'schedlint;nodes' {
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'The kubectl context for --live and collect [default: the current one]')
            [CompletionResult]::new('--cluster', '--cluster', [CompletionResultType]::ParameterName, 'Cluster state to judge against; its objects are not reported on. Repeatable')
            [CompletionResult]::new('--kube-version', '--kube-version', [CompletionResultType]::ParameterName, 'Answer as this Kubernetes version [default: the newest kubelet among the nodes, else 1.34]')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'Check only this configured environment [default: all of them, when there is no INPUT]. Repeatable')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'Values for a chart named as INPUT. Repeatable, and the last wins')
            [CompletionResult]::new('--values', '--values', [CompletionResultType]::ParameterName, 'Values for a chart named as INPUT. Repeatable, and the last wins')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The namespace of manifests that name none [default: default]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The namespace of manifests that name none [default: default]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The configuration [default: the nearest .schedlint.yaml in or above the working folder]')
            [CompletionResult]::new('--base', '--base', [CompletionResultType]::ParameterName, 'Report only what is new or worse than at this git revision')
            [CompletionResult]::new('--baseline', '--baseline', [CompletionResultType]::ParameterName, 'Do not report the findings that this file lists')
            [CompletionResult]::new('--write-baseline', '--write-baseline', [CompletionResultType]::ParameterName, 'Record today''s findings in this file, so that only new ones are reported')
            [CompletionResult]::new('--min-severity', '--min-severity', [CompletionResultType]::ParameterName, 'Hide findings below this severity [default: warning]')
            [CompletionResult]::new('--fail-on', '--fail-on', [CompletionResultType]::ParameterName, 'Exit 1 on a finding of this severity or worse [default: error]')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the result')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour; NO_COLOR is honoured')
            [CompletionResult]::new('--live', '--live', [CompletionResultType]::ParameterName, 'Read the cluster through your kubectl: as the input, or beside an INPUT as --cluster')
            [CompletionResult]::new('--complete', '--complete', [CompletionResultType]::ParameterName, 'The input is the whole cluster: what it lacks does not exist, and nothing is assumed')
            [CompletionResult]::new('--no-render', '--no-render', [CompletionResultType]::ParameterName, 'Run neither helm nor kustomize')
            [CompletionResult]::new('--no-cache', '--no-cache', [CompletionResultType]::ParameterName, 'Render afresh, and store no render in the cache')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-stdin', '--no-stdin', [CompletionResultType]::ParameterName, 'With no INPUT, leave standard input alone: check the configured paths, else `.`')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'List the skipped files, and everything that long output leaves out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'List the skipped files, and everything that long output leaves out')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Show the findings and a closing line for each environment, as suits a hook')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Show the findings and a closing line for each environment, as suits a hook')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'schedlint;matrix' {
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'The kubectl context for --live and collect [default: the current one]')
            [CompletionResult]::new('--cluster', '--cluster', [CompletionResultType]::ParameterName, 'Cluster state to judge against; its objects are not reported on. Repeatable')
            [CompletionResult]::new('--kube-version', '--kube-version', [CompletionResultType]::ParameterName, 'Answer as this Kubernetes version [default: the newest kubelet among the nodes, else 1.34]')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'Check only this configured environment [default: all of them, when there is no INPUT]. Repeatable')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'Values for a chart named as INPUT. Repeatable, and the last wins')
            [CompletionResult]::new('--values', '--values', [CompletionResultType]::ParameterName, 'Values for a chart named as INPUT. Repeatable, and the last wins')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The namespace of manifests that name none [default: default]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The namespace of manifests that name none [default: default]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The configuration [default: the nearest .schedlint.yaml in or above the working folder]')
            [CompletionResult]::new('--base', '--base', [CompletionResultType]::ParameterName, 'Report only what is new or worse than at this git revision')
            [CompletionResult]::new('--baseline', '--baseline', [CompletionResultType]::ParameterName, 'Do not report the findings that this file lists')
            [CompletionResult]::new('--write-baseline', '--write-baseline', [CompletionResultType]::ParameterName, 'Record today''s findings in this file, so that only new ones are reported')
            [CompletionResult]::new('--min-severity', '--min-severity', [CompletionResultType]::ParameterName, 'Hide findings below this severity [default: warning]')
            [CompletionResult]::new('--fail-on', '--fail-on', [CompletionResultType]::ParameterName, 'Exit 1 on a finding of this severity or worse [default: error]')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the result')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour; NO_COLOR is honoured')
            [CompletionResult]::new('--live', '--live', [CompletionResultType]::ParameterName, 'Read the cluster through your kubectl: as the input, or beside an INPUT as --cluster')
            [CompletionResult]::new('--complete', '--complete', [CompletionResultType]::ParameterName, 'The input is the whole cluster: what it lacks does not exist, and nothing is assumed')
            [CompletionResult]::new('--no-render', '--no-render', [CompletionResultType]::ParameterName, 'Run neither helm nor kustomize')
            [CompletionResult]::new('--no-cache', '--no-cache', [CompletionResultType]::ParameterName, 'Render afresh, and store no render in the cache')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-stdin', '--no-stdin', [CompletionResultType]::ParameterName, 'With no INPUT, leave standard input alone: check the configured paths, else `.`')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'List the skipped files, and everything that long output leaves out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'List the skipped files, and everything that long output leaves out')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Show the findings and a closing line for each environment, as suits a hook')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Show the findings and a closing line for each environment, as suits a hook')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'schedlint;what-if' {
            [CompletionResult]::new('--lose', '--lose', [CompletionResultType]::ParameterName, 'Remove these nodes')
            [CompletionResult]::new('--cordon', '--cordon', [CompletionResultType]::ParameterName, 'Cordon these nodes')
            [CompletionResult]::new('--uncordon', '--uncordon', [CompletionResultType]::ParameterName, 'Uncordon these nodes')
            [CompletionResult]::new('--taint', '--taint', [CompletionResultType]::ParameterName, 'Add the taint key=value:Effect, or remove it with a trailing `-`')
            [CompletionResult]::new('--label', '--label', [CompletionResultType]::ParameterName, 'Set the label key=value, or remove it with `key-`')
            [CompletionResult]::new('--add', '--add', [CompletionResultType]::ParameterName, 'Add N nodes like these')
            [CompletionResult]::new('--drain', '--drain', [CompletionResultType]::ParameterName, 'Drain these nodes one at a time, under their pods'' disruption budgets')
            [CompletionResult]::new('--upgrade', '--upgrade', [CompletionResultType]::ParameterName, 'Replace these nodes one at a time: add, drain, delete')
            [CompletionResult]::new('--surge', '--surge', [CompletionResultType]::ParameterName, 'How many nodes an upgrade adds ahead of its drains [default: 1]')
            [CompletionResult]::new('--lose-each', '--lose-each', [CompletionResultType]::ParameterName, 'Make one scenario for each value of this label, in which its nodes are lost')
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'The kubectl context for --live and collect [default: the current one]')
            [CompletionResult]::new('--cluster', '--cluster', [CompletionResultType]::ParameterName, 'Cluster state to judge against; its objects are not reported on. Repeatable')
            [CompletionResult]::new('--kube-version', '--kube-version', [CompletionResultType]::ParameterName, 'Answer as this Kubernetes version [default: the newest kubelet among the nodes, else 1.34]')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'Check only this configured environment [default: all of them, when there is no INPUT]. Repeatable')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'Values for a chart named as INPUT. Repeatable, and the last wins')
            [CompletionResult]::new('--values', '--values', [CompletionResultType]::ParameterName, 'Values for a chart named as INPUT. Repeatable, and the last wins')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The namespace of manifests that name none [default: default]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The namespace of manifests that name none [default: default]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The configuration [default: the nearest .schedlint.yaml in or above the working folder]')
            [CompletionResult]::new('--base', '--base', [CompletionResultType]::ParameterName, 'Report only what is new or worse than at this git revision')
            [CompletionResult]::new('--baseline', '--baseline', [CompletionResultType]::ParameterName, 'Do not report the findings that this file lists')
            [CompletionResult]::new('--write-baseline', '--write-baseline', [CompletionResultType]::ParameterName, 'Record today''s findings in this file, so that only new ones are reported')
            [CompletionResult]::new('--min-severity', '--min-severity', [CompletionResultType]::ParameterName, 'Hide findings below this severity [default: warning]')
            [CompletionResult]::new('--fail-on', '--fail-on', [CompletionResultType]::ParameterName, 'Exit 1 on a finding of this severity or worse [default: error]')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the result')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour; NO_COLOR is honoured')
            [CompletionResult]::new('--force', '--force', [CompletionResultType]::ParameterName, 'Let a drain delete pods that have no controller')
            [CompletionResult]::new('--delete-emptydir-data', '--delete-emptydir-data', [CompletionResultType]::ParameterName, 'Let a drain evict pods that have an emptyDir')
            [CompletionResult]::new('--live', '--live', [CompletionResultType]::ParameterName, 'Read the cluster through your kubectl: as the input, or beside an INPUT as --cluster')
            [CompletionResult]::new('--complete', '--complete', [CompletionResultType]::ParameterName, 'The input is the whole cluster: what it lacks does not exist, and nothing is assumed')
            [CompletionResult]::new('--no-render', '--no-render', [CompletionResultType]::ParameterName, 'Run neither helm nor kustomize')
            [CompletionResult]::new('--no-cache', '--no-cache', [CompletionResultType]::ParameterName, 'Render afresh, and store no render in the cache')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-stdin', '--no-stdin', [CompletionResultType]::ParameterName, 'With no INPUT, leave standard input alone: check the configured paths, else `.`')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'List the skipped files, and everything that long output leaves out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'List the skipped files, and everything that long output leaves out')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Show the findings and a closing line for each environment, as suits a hook')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Show the findings and a closing line for each environment, as suits a hook')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'schedlint;capacity' {
            [CompletionResult]::new('--for', '--for', [CompletionResultType]::ParameterName, 'Say how many more replicas of this workload fit, and what stops the next: `web`, `shop/web` or `deploy/web`')
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'The kubectl context for --live and collect [default: the current one]')
            [CompletionResult]::new('--cluster', '--cluster', [CompletionResultType]::ParameterName, 'Cluster state to judge against; its objects are not reported on. Repeatable')
            [CompletionResult]::new('--kube-version', '--kube-version', [CompletionResultType]::ParameterName, 'Answer as this Kubernetes version [default: the newest kubelet among the nodes, else 1.34]')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'Check only this configured environment [default: all of them, when there is no INPUT]. Repeatable')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'Values for a chart named as INPUT. Repeatable, and the last wins')
            [CompletionResult]::new('--values', '--values', [CompletionResultType]::ParameterName, 'Values for a chart named as INPUT. Repeatable, and the last wins')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The namespace of manifests that name none [default: default]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The namespace of manifests that name none [default: default]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The configuration [default: the nearest .schedlint.yaml in or above the working folder]')
            [CompletionResult]::new('--base', '--base', [CompletionResultType]::ParameterName, 'Report only what is new or worse than at this git revision')
            [CompletionResult]::new('--baseline', '--baseline', [CompletionResultType]::ParameterName, 'Do not report the findings that this file lists')
            [CompletionResult]::new('--write-baseline', '--write-baseline', [CompletionResultType]::ParameterName, 'Record today''s findings in this file, so that only new ones are reported')
            [CompletionResult]::new('--min-severity', '--min-severity', [CompletionResultType]::ParameterName, 'Hide findings below this severity [default: warning]')
            [CompletionResult]::new('--fail-on', '--fail-on', [CompletionResultType]::ParameterName, 'Exit 1 on a finding of this severity or worse [default: error]')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the result')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour; NO_COLOR is honoured')
            [CompletionResult]::new('--live', '--live', [CompletionResultType]::ParameterName, 'Read the cluster through your kubectl: as the input, or beside an INPUT as --cluster')
            [CompletionResult]::new('--complete', '--complete', [CompletionResultType]::ParameterName, 'The input is the whole cluster: what it lacks does not exist, and nothing is assumed')
            [CompletionResult]::new('--no-render', '--no-render', [CompletionResultType]::ParameterName, 'Run neither helm nor kustomize')
            [CompletionResult]::new('--no-cache', '--no-cache', [CompletionResultType]::ParameterName, 'Render afresh, and store no render in the cache')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-stdin', '--no-stdin', [CompletionResultType]::ParameterName, 'With no INPUT, leave standard input alone: check the configured paths, else `.`')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'List the skipped files, and everything that long output leaves out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'List the skipped files, and everything that long output leaves out')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Show the findings and a closing line for each environment, as suits a hook')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Show the findings and a closing line for each environment, as suits a hook')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'schedlint;fix' {
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'The kubectl context for --live and collect [default: the current one]')
            [CompletionResult]::new('--cluster', '--cluster', [CompletionResultType]::ParameterName, 'Cluster state to judge against; its objects are not reported on. Repeatable')
            [CompletionResult]::new('--kube-version', '--kube-version', [CompletionResultType]::ParameterName, 'Answer as this Kubernetes version [default: the newest kubelet among the nodes, else 1.34]')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'Check only this configured environment [default: all of them, when there is no INPUT]. Repeatable')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'Values for a chart named as INPUT. Repeatable, and the last wins')
            [CompletionResult]::new('--values', '--values', [CompletionResultType]::ParameterName, 'Values for a chart named as INPUT. Repeatable, and the last wins')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The namespace of manifests that name none [default: default]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The namespace of manifests that name none [default: default]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The configuration [default: the nearest .schedlint.yaml in or above the working folder]')
            [CompletionResult]::new('--base', '--base', [CompletionResultType]::ParameterName, 'Report only what is new or worse than at this git revision')
            [CompletionResult]::new('--baseline', '--baseline', [CompletionResultType]::ParameterName, 'Do not report the findings that this file lists')
            [CompletionResult]::new('--write-baseline', '--write-baseline', [CompletionResultType]::ParameterName, 'Record today''s findings in this file, so that only new ones are reported')
            [CompletionResult]::new('--min-severity', '--min-severity', [CompletionResultType]::ParameterName, 'Hide findings below this severity [default: warning]')
            [CompletionResult]::new('--fail-on', '--fail-on', [CompletionResultType]::ParameterName, 'Exit 1 on a finding of this severity or worse [default: error]')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the result')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour; NO_COLOR is honoured')
            [CompletionResult]::new('--diff', '--diff', [CompletionResultType]::ParameterName, 'Print a patch for `git apply` instead of editing the files')
            [CompletionResult]::new('--unsafe', '--unsafe', [CompletionResultType]::ParameterName, 'Also apply the best fix that changes where or how pods run')
            [CompletionResult]::new('--live', '--live', [CompletionResultType]::ParameterName, 'Read the cluster through your kubectl: as the input, or beside an INPUT as --cluster')
            [CompletionResult]::new('--complete', '--complete', [CompletionResultType]::ParameterName, 'The input is the whole cluster: what it lacks does not exist, and nothing is assumed')
            [CompletionResult]::new('--no-render', '--no-render', [CompletionResultType]::ParameterName, 'Run neither helm nor kustomize')
            [CompletionResult]::new('--no-cache', '--no-cache', [CompletionResultType]::ParameterName, 'Render afresh, and store no render in the cache')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-stdin', '--no-stdin', [CompletionResultType]::ParameterName, 'With no INPUT, leave standard input alone: check the configured paths, else `.`')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'List the skipped files, and everything that long output leaves out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'List the skipped files, and everything that long output leaves out')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Show the findings and a closing line for each environment, as suits a hook')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Show the findings and a closing line for each environment, as suits a hook')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'schedlint;init' {
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'The kubectl context for --live and collect [default: the current one]')
            [CompletionResult]::new('--cluster', '--cluster', [CompletionResultType]::ParameterName, 'Cluster state to judge against; its objects are not reported on. Repeatable')
            [CompletionResult]::new('--kube-version', '--kube-version', [CompletionResultType]::ParameterName, 'Answer as this Kubernetes version [default: the newest kubelet among the nodes, else 1.34]')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'Check only this configured environment [default: all of them, when there is no INPUT]. Repeatable')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'Values for a chart named as INPUT. Repeatable, and the last wins')
            [CompletionResult]::new('--values', '--values', [CompletionResultType]::ParameterName, 'Values for a chart named as INPUT. Repeatable, and the last wins')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The namespace of manifests that name none [default: default]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The namespace of manifests that name none [default: default]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The configuration [default: the nearest .schedlint.yaml in or above the working folder]')
            [CompletionResult]::new('--base', '--base', [CompletionResultType]::ParameterName, 'Report only what is new or worse than at this git revision')
            [CompletionResult]::new('--baseline', '--baseline', [CompletionResultType]::ParameterName, 'Do not report the findings that this file lists')
            [CompletionResult]::new('--write-baseline', '--write-baseline', [CompletionResultType]::ParameterName, 'Record today''s findings in this file, so that only new ones are reported')
            [CompletionResult]::new('--min-severity', '--min-severity', [CompletionResultType]::ParameterName, 'Hide findings below this severity [default: warning]')
            [CompletionResult]::new('--fail-on', '--fail-on', [CompletionResultType]::ParameterName, 'Exit 1 on a finding of this severity or worse [default: error]')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the result')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour; NO_COLOR is honoured')
            [CompletionResult]::new('--live', '--live', [CompletionResultType]::ParameterName, 'Read the cluster through your kubectl: as the input, or beside an INPUT as --cluster')
            [CompletionResult]::new('--complete', '--complete', [CompletionResultType]::ParameterName, 'The input is the whole cluster: what it lacks does not exist, and nothing is assumed')
            [CompletionResult]::new('--no-render', '--no-render', [CompletionResultType]::ParameterName, 'Run neither helm nor kustomize')
            [CompletionResult]::new('--no-cache', '--no-cache', [CompletionResultType]::ParameterName, 'Render afresh, and store no render in the cache')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-stdin', '--no-stdin', [CompletionResultType]::ParameterName, 'With no INPUT, leave standard input alone: check the configured paths, else `.`')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'List the skipped files, and everything that long output leaves out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'List the skipped files, and everything that long output leaves out')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Show the findings and a closing line for each environment, as suits a hook')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Show the findings and a closing line for each environment, as suits a hook')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'schedlint;lsp' {
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'The kubectl context for --live and collect [default: the current one]')
            [CompletionResult]::new('--cluster', '--cluster', [CompletionResultType]::ParameterName, 'Cluster state to judge against; its objects are not reported on. Repeatable')
            [CompletionResult]::new('--kube-version', '--kube-version', [CompletionResultType]::ParameterName, 'Answer as this Kubernetes version [default: the newest kubelet among the nodes, else 1.34]')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'Check only this configured environment [default: all of them, when there is no INPUT]. Repeatable')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'Values for a chart named as INPUT. Repeatable, and the last wins')
            [CompletionResult]::new('--values', '--values', [CompletionResultType]::ParameterName, 'Values for a chart named as INPUT. Repeatable, and the last wins')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The namespace of manifests that name none [default: default]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The namespace of manifests that name none [default: default]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The configuration [default: the nearest .schedlint.yaml in or above the working folder]')
            [CompletionResult]::new('--base', '--base', [CompletionResultType]::ParameterName, 'Report only what is new or worse than at this git revision')
            [CompletionResult]::new('--baseline', '--baseline', [CompletionResultType]::ParameterName, 'Do not report the findings that this file lists')
            [CompletionResult]::new('--write-baseline', '--write-baseline', [CompletionResultType]::ParameterName, 'Record today''s findings in this file, so that only new ones are reported')
            [CompletionResult]::new('--min-severity', '--min-severity', [CompletionResultType]::ParameterName, 'Hide findings below this severity [default: warning]')
            [CompletionResult]::new('--fail-on', '--fail-on', [CompletionResultType]::ParameterName, 'Exit 1 on a finding of this severity or worse [default: error]')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the result')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour; NO_COLOR is honoured')
            [CompletionResult]::new('--stdio', '--stdio', [CompletionResultType]::ParameterName, 'Clients for VS Code add this')
            [CompletionResult]::new('--live', '--live', [CompletionResultType]::ParameterName, 'Read the cluster through your kubectl: as the input, or beside an INPUT as --cluster')
            [CompletionResult]::new('--complete', '--complete', [CompletionResultType]::ParameterName, 'The input is the whole cluster: what it lacks does not exist, and nothing is assumed')
            [CompletionResult]::new('--no-render', '--no-render', [CompletionResultType]::ParameterName, 'Run neither helm nor kustomize')
            [CompletionResult]::new('--no-cache', '--no-cache', [CompletionResultType]::ParameterName, 'Render afresh, and store no render in the cache')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-stdin', '--no-stdin', [CompletionResultType]::ParameterName, 'With no INPUT, leave standard input alone: check the configured paths, else `.`')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'List the skipped files, and everything that long output leaves out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'List the skipped files, and everything that long output leaves out')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Show the findings and a closing line for each environment, as suits a hook')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Show the findings and a closing line for each environment, as suits a hook')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'schedlint;fetch' {
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'The kubectl context for --live and collect [default: the current one]')
            [CompletionResult]::new('--cluster', '--cluster', [CompletionResultType]::ParameterName, 'Cluster state to judge against; its objects are not reported on. Repeatable')
            [CompletionResult]::new('--kube-version', '--kube-version', [CompletionResultType]::ParameterName, 'Answer as this Kubernetes version [default: the newest kubelet among the nodes, else 1.34]')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'Check only this configured environment [default: all of them, when there is no INPUT]. Repeatable')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'Values for a chart named as INPUT. Repeatable, and the last wins')
            [CompletionResult]::new('--values', '--values', [CompletionResultType]::ParameterName, 'Values for a chart named as INPUT. Repeatable, and the last wins')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The namespace of manifests that name none [default: default]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The namespace of manifests that name none [default: default]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The configuration [default: the nearest .schedlint.yaml in or above the working folder]')
            [CompletionResult]::new('--base', '--base', [CompletionResultType]::ParameterName, 'Also fetch what this git revision names')
            [CompletionResult]::new('--baseline', '--baseline', [CompletionResultType]::ParameterName, 'Do not report the findings that this file lists')
            [CompletionResult]::new('--write-baseline', '--write-baseline', [CompletionResultType]::ParameterName, 'Record today''s findings in this file, so that only new ones are reported')
            [CompletionResult]::new('--min-severity', '--min-severity', [CompletionResultType]::ParameterName, 'Hide findings below this severity [default: warning]')
            [CompletionResult]::new('--fail-on', '--fail-on', [CompletionResultType]::ParameterName, 'Exit 1 on a finding of this severity or worse [default: error]')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the result')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour; NO_COLOR is honoured')
            [CompletionResult]::new('--update', '--update', [CompletionResultType]::ParameterName, 'Move the ranges and branches in .schedlint.lock on to what they now stand for')
            [CompletionResult]::new('--live', '--live', [CompletionResultType]::ParameterName, 'Read the cluster through your kubectl: as the input, or beside an INPUT as --cluster')
            [CompletionResult]::new('--complete', '--complete', [CompletionResultType]::ParameterName, 'The input is the whole cluster: what it lacks does not exist, and nothing is assumed')
            [CompletionResult]::new('--no-render', '--no-render', [CompletionResultType]::ParameterName, 'Run neither helm nor kustomize')
            [CompletionResult]::new('--no-cache', '--no-cache', [CompletionResultType]::ParameterName, 'Render afresh, and store no render in the cache')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-stdin', '--no-stdin', [CompletionResultType]::ParameterName, 'With no INPUT, leave standard input alone: check the configured paths, else `.`')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'List the skipped files, and everything that long output leaves out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'List the skipped files, and everything that long output leaves out')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Show the findings and a closing line for each environment, as suits a hook')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Show the findings and a closing line for each environment, as suits a hook')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'schedlint;snapshot' {
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'The kubectl context for --live and collect [default: the current one]')
            [CompletionResult]::new('--cluster', '--cluster', [CompletionResultType]::ParameterName, 'Cluster state to judge against; its objects are not reported on. Repeatable')
            [CompletionResult]::new('--kube-version', '--kube-version', [CompletionResultType]::ParameterName, 'Answer as this Kubernetes version [default: the newest kubelet among the nodes, else 1.34]')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'Check only this configured environment [default: all of them, when there is no INPUT]. Repeatable')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'Values for a chart named as INPUT. Repeatable, and the last wins')
            [CompletionResult]::new('--values', '--values', [CompletionResultType]::ParameterName, 'Values for a chart named as INPUT. Repeatable, and the last wins')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The namespace of manifests that name none [default: default]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The namespace of manifests that name none [default: default]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The configuration [default: the nearest .schedlint.yaml in or above the working folder]')
            [CompletionResult]::new('--base', '--base', [CompletionResultType]::ParameterName, 'Report only what is new or worse than at this git revision')
            [CompletionResult]::new('--baseline', '--baseline', [CompletionResultType]::ParameterName, 'Do not report the findings that this file lists')
            [CompletionResult]::new('--write-baseline', '--write-baseline', [CompletionResultType]::ParameterName, 'Record today''s findings in this file, so that only new ones are reported')
            [CompletionResult]::new('--min-severity', '--min-severity', [CompletionResultType]::ParameterName, 'Hide findings below this severity [default: warning]')
            [CompletionResult]::new('--fail-on', '--fail-on', [CompletionResultType]::ParameterName, 'Exit 1 on a finding of this severity or worse [default: error]')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the result')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour; NO_COLOR is honoured')
            [CompletionResult]::new('--nodes-only', '--nodes-only', [CompletionResultType]::ParameterName, 'Keep only what changes rarely: nodes, pools, classes, devices, queues and DaemonSets')
            [CompletionResult]::new('--live', '--live', [CompletionResultType]::ParameterName, 'Read the cluster through your kubectl: as the input, or beside an INPUT as --cluster')
            [CompletionResult]::new('--complete', '--complete', [CompletionResultType]::ParameterName, 'The input is the whole cluster: what it lacks does not exist, and nothing is assumed')
            [CompletionResult]::new('--no-render', '--no-render', [CompletionResultType]::ParameterName, 'Run neither helm nor kustomize')
            [CompletionResult]::new('--no-cache', '--no-cache', [CompletionResultType]::ParameterName, 'Render afresh, and store no render in the cache')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-stdin', '--no-stdin', [CompletionResultType]::ParameterName, 'With no INPUT, leave standard input alone: check the configured paths, else `.`')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'List the skipped files, and everything that long output leaves out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'List the skipped files, and everything that long output leaves out')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Show the findings and a closing line for each environment, as suits a hook')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Show the findings and a closing line for each environment, as suits a hook')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'schedlint;collect' {
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'The kubectl context for --live and collect [default: the current one]')
            [CompletionResult]::new('--cluster', '--cluster', [CompletionResultType]::ParameterName, 'Cluster state to judge against; its objects are not reported on. Repeatable')
            [CompletionResult]::new('--kube-version', '--kube-version', [CompletionResultType]::ParameterName, 'Answer as this Kubernetes version [default: the newest kubelet among the nodes, else 1.34]')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'Check only this configured environment [default: all of them, when there is no INPUT]. Repeatable')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'Values for a chart named as INPUT. Repeatable, and the last wins')
            [CompletionResult]::new('--values', '--values', [CompletionResultType]::ParameterName, 'Values for a chart named as INPUT. Repeatable, and the last wins')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The namespace of manifests that name none [default: default]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The namespace of manifests that name none [default: default]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The configuration [default: the nearest .schedlint.yaml in or above the working folder]')
            [CompletionResult]::new('--base', '--base', [CompletionResultType]::ParameterName, 'Report only what is new or worse than at this git revision')
            [CompletionResult]::new('--baseline', '--baseline', [CompletionResultType]::ParameterName, 'Do not report the findings that this file lists')
            [CompletionResult]::new('--write-baseline', '--write-baseline', [CompletionResultType]::ParameterName, 'Record today''s findings in this file, so that only new ones are reported')
            [CompletionResult]::new('--min-severity', '--min-severity', [CompletionResultType]::ParameterName, 'Hide findings below this severity [default: warning]')
            [CompletionResult]::new('--fail-on', '--fail-on', [CompletionResultType]::ParameterName, 'Exit 1 on a finding of this severity or worse [default: error]')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the result')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour; NO_COLOR is honoured')
            [CompletionResult]::new('--live', '--live', [CompletionResultType]::ParameterName, 'Read the cluster through your kubectl: as the input, or beside an INPUT as --cluster')
            [CompletionResult]::new('--complete', '--complete', [CompletionResultType]::ParameterName, 'The input is the whole cluster: what it lacks does not exist, and nothing is assumed')
            [CompletionResult]::new('--no-render', '--no-render', [CompletionResultType]::ParameterName, 'Run neither helm nor kustomize')
            [CompletionResult]::new('--no-cache', '--no-cache', [CompletionResultType]::ParameterName, 'Render afresh, and store no render in the cache')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-stdin', '--no-stdin', [CompletionResultType]::ParameterName, 'With no INPUT, leave standard input alone: check the configured paths, else `.`')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'List the skipped files, and everything that long output leaves out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'List the skipped files, and everything that long output leaves out')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Show the findings and a closing line for each environment, as suits a hook')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Show the findings and a closing line for each environment, as suits a hook')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'schedlint;rules' {
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'The kubectl context for --live and collect [default: the current one]')
            [CompletionResult]::new('--cluster', '--cluster', [CompletionResultType]::ParameterName, 'Cluster state to judge against; its objects are not reported on. Repeatable')
            [CompletionResult]::new('--kube-version', '--kube-version', [CompletionResultType]::ParameterName, 'Answer as this Kubernetes version [default: the newest kubelet among the nodes, else 1.34]')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'Check only this configured environment [default: all of them, when there is no INPUT]. Repeatable')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'Values for a chart named as INPUT. Repeatable, and the last wins')
            [CompletionResult]::new('--values', '--values', [CompletionResultType]::ParameterName, 'Values for a chart named as INPUT. Repeatable, and the last wins')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The namespace of manifests that name none [default: default]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The namespace of manifests that name none [default: default]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The configuration [default: the nearest .schedlint.yaml in or above the working folder]')
            [CompletionResult]::new('--base', '--base', [CompletionResultType]::ParameterName, 'Report only what is new or worse than at this git revision')
            [CompletionResult]::new('--baseline', '--baseline', [CompletionResultType]::ParameterName, 'Do not report the findings that this file lists')
            [CompletionResult]::new('--write-baseline', '--write-baseline', [CompletionResultType]::ParameterName, 'Record today''s findings in this file, so that only new ones are reported')
            [CompletionResult]::new('--min-severity', '--min-severity', [CompletionResultType]::ParameterName, 'Hide findings below this severity [default: warning]')
            [CompletionResult]::new('--fail-on', '--fail-on', [CompletionResultType]::ParameterName, 'Exit 1 on a finding of this severity or worse [default: error]')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the result')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour; NO_COLOR is honoured')
            [CompletionResult]::new('--markdown', '--markdown', [CompletionResultType]::ParameterName, 'Print the documentation of every rule as Markdown')
            [CompletionResult]::new('--live', '--live', [CompletionResultType]::ParameterName, 'Read the cluster through your kubectl: as the input, or beside an INPUT as --cluster')
            [CompletionResult]::new('--complete', '--complete', [CompletionResultType]::ParameterName, 'The input is the whole cluster: what it lacks does not exist, and nothing is assumed')
            [CompletionResult]::new('--no-render', '--no-render', [CompletionResultType]::ParameterName, 'Run neither helm nor kustomize')
            [CompletionResult]::new('--no-cache', '--no-cache', [CompletionResultType]::ParameterName, 'Render afresh, and store no render in the cache')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-stdin', '--no-stdin', [CompletionResultType]::ParameterName, 'With no INPUT, leave standard input alone: check the configured paths, else `.`')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'List the skipped files, and everything that long output leaves out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'List the skipped files, and everything that long output leaves out')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Show the findings and a closing line for each environment, as suits a hook')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Show the findings and a closing line for each environment, as suits a hook')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'schedlint;completions' {
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'The kubectl context for --live and collect [default: the current one]')
            [CompletionResult]::new('--cluster', '--cluster', [CompletionResultType]::ParameterName, 'Cluster state to judge against; its objects are not reported on. Repeatable')
            [CompletionResult]::new('--kube-version', '--kube-version', [CompletionResultType]::ParameterName, 'Answer as this Kubernetes version [default: the newest kubelet among the nodes, else 1.34]')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'Check only this configured environment [default: all of them, when there is no INPUT]. Repeatable')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'Values for a chart named as INPUT. Repeatable, and the last wins')
            [CompletionResult]::new('--values', '--values', [CompletionResultType]::ParameterName, 'Values for a chart named as INPUT. Repeatable, and the last wins')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The namespace of manifests that name none [default: default]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The namespace of manifests that name none [default: default]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The configuration [default: the nearest .schedlint.yaml in or above the working folder]')
            [CompletionResult]::new('--base', '--base', [CompletionResultType]::ParameterName, 'Report only what is new or worse than at this git revision')
            [CompletionResult]::new('--baseline', '--baseline', [CompletionResultType]::ParameterName, 'Do not report the findings that this file lists')
            [CompletionResult]::new('--write-baseline', '--write-baseline', [CompletionResultType]::ParameterName, 'Record today''s findings in this file, so that only new ones are reported')
            [CompletionResult]::new('--min-severity', '--min-severity', [CompletionResultType]::ParameterName, 'Hide findings below this severity [default: warning]')
            [CompletionResult]::new('--fail-on', '--fail-on', [CompletionResultType]::ParameterName, 'Exit 1 on a finding of this severity or worse [default: error]')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the result')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour; NO_COLOR is honoured')
            [CompletionResult]::new('--man', '--man', [CompletionResultType]::ParameterName, 'Print the man page instead')
            [CompletionResult]::new('--live', '--live', [CompletionResultType]::ParameterName, 'Read the cluster through your kubectl: as the input, or beside an INPUT as --cluster')
            [CompletionResult]::new('--complete', '--complete', [CompletionResultType]::ParameterName, 'The input is the whole cluster: what it lacks does not exist, and nothing is assumed')
            [CompletionResult]::new('--no-render', '--no-render', [CompletionResultType]::ParameterName, 'Run neither helm nor kustomize')
            [CompletionResult]::new('--no-cache', '--no-cache', [CompletionResultType]::ParameterName, 'Render afresh, and store no render in the cache')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-stdin', '--no-stdin', [CompletionResultType]::ParameterName, 'With no INPUT, leave standard input alone: check the configured paths, else `.`')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'List the skipped files, and everything that long output leaves out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'List the skipped files, and everything that long output leaves out')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Show the findings and a closing line for each environment, as suits a hook')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Show the findings and a closing line for each environment, as suits a hook')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'schedlint;help' {
            [CompletionResult]::new('check', 'check', [CompletionResultType]::ParameterValue, 'Lint, place every workload, and explain each one that does not fit (the default)')
            [CompletionResult]::new('explain', 'explain', [CompletionResultType]::ParameterValue, 'Show one subject in full: every node, every reason, and the ranking of the nodes that fit')
            [CompletionResult]::new('nodes', 'nodes', [CompletionResultType]::ParameterValue, 'Show each node: its state, its taints, its requests against allocatable, and its largest tenants')
            [CompletionResult]::new('matrix', 'matrix', [CompletionResultType]::ParameterValue, 'Show which workloads fit on which groups of nodes')
            [CompletionResult]::new('what-if', 'what-if', [CompletionResultType]::ParameterValue, 'Show who is displaced by a change to the nodes, and who then cannot come back')
            [CompletionResult]::new('capacity', 'capacity', [CompletionResultType]::ParameterValue, 'Show the free room by pool and zone, the nodes to add for all that is Pending, or how many more replicas fit')
            [CompletionResult]::new('fix', 'fix', [CompletionResultType]::ParameterValue, 'Apply checked fixes, or print them as a patch')
            [CompletionResult]::new('init', 'init', [CompletionResultType]::ParameterValue, 'Look at this repository, write .schedlint.yaml, and say what to do next')
            [CompletionResult]::new('lsp', 'lsp', [CompletionResultType]::ParameterValue, 'Serve an editor, with the Language Server Protocol on standard input and output')
            [CompletionResult]::new('fetch', 'fetch', [CompletionResultType]::ParameterValue, 'Bring the remote charts, dependencies and bases that the input names into the cache, with your helm and git')
            [CompletionResult]::new('snapshot', 'snapshot', [CompletionResultType]::ParameterValue, 'Cut a dump down to a small, sorted file that gives the same verdicts and is safe to commit')
            [CompletionResult]::new('collect', 'collect', [CompletionResultType]::ParameterValue, 'Print a dump of the cluster, through your kubectl, that is safe to attach to a ticket')
            [CompletionResult]::new('rules', 'rules', [CompletionResultType]::ParameterValue, 'List the rules, or explain one')
            [CompletionResult]::new('completions', 'completions', [CompletionResultType]::ParameterValue, 'Print completions for a shell, or the man page')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'schedlint;help;check' {
            break
        }
        'schedlint;help;explain' {
            break
        }
        'schedlint;help;nodes' {
            break
        }
        'schedlint;help;matrix' {
            break
        }
        'schedlint;help;what-if' {
            break
        }
        'schedlint;help;capacity' {
            break
        }
        'schedlint;help;fix' {
            break
        }
        'schedlint;help;init' {
            break
        }
        'schedlint;help;lsp' {
            break
        }
        'schedlint;help;fetch' {
            break
        }
        'schedlint;help;snapshot' {
            break
        }
        'schedlint;help;collect' {
            break
        }
        'schedlint;help;rules' {
            break
        }
        'schedlint;help;completions' {
            break
        }
        'schedlint;help;help' {
            break
        }
    })

    $completions.Where{ $_.CompletionText -like "$wordToComplete*" } |
        Sort-Object -Property ListItemText
}
