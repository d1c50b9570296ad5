# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_schedlint_global_optspecs
    string join \n live context= cluster= complete kube-version= env= f/values= n/namespace= no-render no-cache config= no-config no-stdin base= baseline= write-baseline= min-severity= fail-on= format= color= v/verbose q/quiet h/help V/version
end

function __fish_schedlint_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_schedlint_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_schedlint_using_subcommand
    set -l cmd (__fish_schedlint_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c schedlint -n "__fish_schedlint_needs_command" -l context -d 'The kubectl context for --live and collect [default: the current one]' -r
complete -c schedlint -n "__fish_schedlint_needs_command" -l cluster -d 'Cluster state to judge against; its objects are not reported on. Repeatable' -r -F
complete -c schedlint -n "__fish_schedlint_needs_command" -l kube-version -d 'Answer as this Kubernetes version [default: the newest kubelet among the nodes, else 1.34]' -r
complete -c schedlint -n "__fish_schedlint_needs_command" -l env -d 'Check only this configured environment [default: all of them, when there is no INPUT]. Repeatable' -r
complete -c schedlint -n "__fish_schedlint_needs_command" -s f -l values -d 'Values for a chart named as INPUT. Repeatable, and the last wins' -r -F
complete -c schedlint -n "__fish_schedlint_needs_command" -s n -l namespace -d 'The namespace of manifests that name none [default: default]' -r
complete -c schedlint -n "__fish_schedlint_needs_command" -l config -d 'The configuration [default: the nearest .schedlint.yaml in or above the working folder]' -r -F
complete -c schedlint -n "__fish_schedlint_needs_command" -l base -d 'Report only what is new or worse than at this git revision' -r
complete -c schedlint -n "__fish_schedlint_needs_command" -l baseline -d 'Do not report the findings that this file lists' -r -F
complete -c schedlint -n "__fish_schedlint_needs_command" -l write-baseline -d 'Record today\'s findings in this file, so that only new ones are reported' -r -F
complete -c schedlint -n "__fish_schedlint_needs_command" -l min-severity -d 'Hide findings below this severity [default: warning]' -r -f -a "error\t''
warning\t''
note\t''"
complete -c schedlint -n "__fish_schedlint_needs_command" -l fail-on -d 'Exit 1 on a finding of this severity or worse [default: error]' -r -f -a "error\t''
warning\t''
note\t''
never\t''"
complete -c schedlint -n "__fish_schedlint_needs_command" -l format -d 'How to print the result' -r -f -a "human\t''
short\t''
json\t''
markdown\t''
html\t''
sarif\t''
github\t''
junit\t''
gitlab\t''"
complete -c schedlint -n "__fish_schedlint_needs_command" -l color -d 'When to use colour; NO_COLOR is honoured' -r -f -a "auto\t''
always\t''
never\t''"
complete -c schedlint -n "__fish_schedlint_needs_command" -l live -d 'Read the cluster through your kubectl: as the input, or beside an INPUT as --cluster'
complete -c schedlint -n "__fish_schedlint_needs_command" -l complete -d 'The input is the whole cluster: what it lacks does not exist, and nothing is assumed'
complete -c schedlint -n "__fish_schedlint_needs_command" -l no-render -d 'Run neither helm nor kustomize'
complete -c schedlint -n "__fish_schedlint_needs_command" -l no-cache -d 'Render afresh, and store no render in the cache'
complete -c schedlint -n "__fish_schedlint_needs_command" -l no-config -d 'Read no configuration'
complete -c schedlint -n "__fish_schedlint_needs_command" -l no-stdin -d 'With no INPUT, leave standard input alone: check the configured paths, else `.`'
complete -c schedlint -n "__fish_schedlint_needs_command" -s v -l verbose -d 'List the skipped files, and everything that long output leaves out'
complete -c schedlint -n "__fish_schedlint_needs_command" -s q -l quiet -d 'Show the findings and a closing line for each environment, as suits a hook'
complete -c schedlint -n "__fish_schedlint_needs_command" -s h -l help -d 'Print help'
complete -c schedlint -n "__fish_schedlint_needs_command" -s V -l version -d 'Print version'
complete -c schedlint -n "__fish_schedlint_needs_command" -a "check" -d 'Lint, place every workload, and explain each one that does not fit (the default)'
complete -c schedlint -n "__fish_schedlint_needs_command" -a "explain" -d 'Show one subject in full: every node, every reason, and the ranking of the nodes that fit'
complete -c schedlint -n "__fish_schedlint_needs_command" -a "nodes" -d 'Show each node: its state, its taints, its requests against allocatable, and its largest tenants'
complete -c schedlint -n "__fish_schedlint_needs_command" -a "matrix" -d 'Show which workloads fit on which groups of nodes'
complete -c schedlint -n "__fish_schedlint_needs_command" -a "what-if" -d 'Show who is displaced by a change to the nodes, and who then cannot come back'
complete -c schedlint -n "__fish_schedlint_needs_command" -a "capacity" -d 'Show the free room by pool and zone, the nodes to add for all that is Pending, or how many more replicas fit'
complete -c schedlint -n "__fish_schedlint_needs_command" -a "fix" -d 'Apply checked fixes, or print them as a patch'
complete -c schedlint -n "__fish_schedlint_needs_command" -a "init" -d 'Look at this repository, write .schedlint.yaml, and say what to do next'
complete -c schedlint -n "__fish_schedlint_needs_command" -a "lsp" -d 'Serve an editor, with the Language Server Protocol on standard input and output'
complete -c schedlint -n "__fish_schedlint_needs_command" -a "fetch" -d 'Bring the remote charts, dependencies and bases that the input names into the cache, with your helm and git'
complete -c schedlint -n "__fish_schedlint_needs_command" -a "snapshot" -d 'Cut a dump down to a small, sorted file that gives the same verdicts and is safe to commit'
complete -c schedlint -n "__fish_schedlint_needs_command" -a "collect" -d 'Print a dump of the cluster, through your kubectl, that is safe to attach to a ticket'
complete -c schedlint -n "__fish_schedlint_needs_command" -a "rules" -d 'List the rules, or explain one'
complete -c schedlint -n "__fish_schedlint_needs_command" -a "completions" -d 'Print completions for a shell, or the man page'
complete -c schedlint -n "__fish_schedlint_needs_command" -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c schedlint -n "__fish_schedlint_using_subcommand check" -l context -d 'The kubectl context for --live and collect [default: the current one]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand check" -l cluster -d 'Cluster state to judge against; its objects are not reported on. Repeatable' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand check" -l kube-version -d 'Answer as this Kubernetes version [default: the newest kubelet among the nodes, else 1.34]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand check" -l env -d 'Check only this configured environment [default: all of them, when there is no INPUT]. Repeatable' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand check" -s f -l values -d 'Values for a chart named as INPUT. Repeatable, and the last wins' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand check" -s n -l namespace -d 'The namespace of manifests that name none [default: default]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand check" -l config -d 'The configuration [default: the nearest .schedlint.yaml in or above the working folder]' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand check" -l base -d 'Report only what is new or worse than at this git revision' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand check" -l baseline -d 'Do not report the findings that this file lists' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand check" -l write-baseline -d 'Record today\'s findings in this file, so that only new ones are reported' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand check" -l min-severity -d 'Hide findings below this severity [default: warning]' -r -f -a "error\t''
warning\t''
note\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand check" -l fail-on -d 'Exit 1 on a finding of this severity or worse [default: error]' -r -f -a "error\t''
warning\t''
note\t''
never\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand check" -l format -d 'How to print the result' -r -f -a "human\t''
short\t''
json\t''
markdown\t''
html\t''
sarif\t''
github\t''
junit\t''
gitlab\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand check" -l color -d 'When to use colour; NO_COLOR is honoured' -r -f -a "auto\t''
always\t''
never\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand check" -l live -d 'Read the cluster through your kubectl: as the input, or beside an INPUT as --cluster'
complete -c schedlint -n "__fish_schedlint_using_subcommand check" -l complete -d 'The input is the whole cluster: what it lacks does not exist, and nothing is assumed'
complete -c schedlint -n "__fish_schedlint_using_subcommand check" -l no-render -d 'Run neither helm nor kustomize'
complete -c schedlint -n "__fish_schedlint_using_subcommand check" -l no-cache -d 'Render afresh, and store no render in the cache'
complete -c schedlint -n "__fish_schedlint_using_subcommand check" -l no-config -d 'Read no configuration'
complete -c schedlint -n "__fish_schedlint_using_subcommand check" -l no-stdin -d 'With no INPUT, leave standard input alone: check the configured paths, else `.`'
complete -c schedlint -n "__fish_schedlint_using_subcommand check" -s v -l verbose -d 'List the skipped files, and everything that long output leaves out'
complete -c schedlint -n "__fish_schedlint_using_subcommand check" -s q -l quiet -d 'Show the findings and a closing line for each environment, as suits a hook'
complete -c schedlint -n "__fish_schedlint_using_subcommand check" -s h -l help -d 'Print help'
complete -c schedlint -n "__fish_schedlint_using_subcommand explain" -l for -d 'The subject: `web`, `shop/web` or `deploy/web`. Without it, every workload and unbound Pod' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand explain" -l context -d 'The kubectl context for --live and collect [default: the current one]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand explain" -l cluster -d 'Cluster state to judge against; its objects are not reported on. Repeatable' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand explain" -l kube-version -d 'Answer as this Kubernetes version [default: the newest kubelet among the nodes, else 1.34]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand explain" -l env -d 'Check only this configured environment [default: all of them, when there is no INPUT]. Repeatable' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand explain" -s f -l values -d 'Values for a chart named as INPUT. Repeatable, and the last wins' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand explain" -s n -l namespace -d 'The namespace of manifests that name none [default: default]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand explain" -l config -d 'The configuration [default: the nearest .schedlint.yaml in or above the working folder]' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand explain" -l base -d 'Report only what is new or worse than at this git revision' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand explain" -l baseline -d 'Do not report the findings that this file lists' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand explain" -l write-baseline -d 'Record today\'s findings in this file, so that only new ones are reported' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand explain" -l min-severity -d 'Hide findings below this severity [default: warning]' -r -f -a "error\t''
warning\t''
note\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand explain" -l fail-on -d 'Exit 1 on a finding of this severity or worse [default: error]' -r -f -a "error\t''
warning\t''
note\t''
never\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand explain" -l format -d 'How to print the result' -r -f -a "human\t''
short\t''
json\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand explain" -l color -d 'When to use colour; NO_COLOR is honoured' -r -f -a "auto\t''
always\t''
never\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand explain" -l alone -d 'Judge each subject against the pods already bound, ignoring the other subjects'
complete -c schedlint -n "__fish_schedlint_using_subcommand explain" -l live -d 'Read the cluster through your kubectl: as the input, or beside an INPUT as --cluster'
complete -c schedlint -n "__fish_schedlint_using_subcommand explain" -l complete -d 'The input is the whole cluster: what it lacks does not exist, and nothing is assumed'
complete -c schedlint -n "__fish_schedlint_using_subcommand explain" -l no-render -d 'Run neither helm nor kustomize'
complete -c schedlint -n "__fish_schedlint_using_subcommand explain" -l no-cache -d 'Render afresh, and store no render in the cache'
complete -c schedlint -n "__fish_schedlint_using_subcommand explain" -l no-config -d 'Read no configuration'
complete -c schedlint -n "__fish_schedlint_using_subcommand explain" -l no-stdin -d 'With no INPUT, leave standard input alone: check the configured paths, else `.`'
complete -c schedlint -n "__fish_schedlint_using_subcommand explain" -s v -l verbose -d 'List the skipped files, and everything that long output leaves out'
complete -c schedlint -n "__fish_schedlint_using_subcommand explain" -s q -l quiet -d 'Show the findings and a closing line for each environment, as suits a hook'
complete -c schedlint -n "__fish_schedlint_using_subcommand explain" -s h -l help -d 'Print help'
complete -c schedlint -n "__fish_schedlint_using_subcommand nodes" -l context -d 'The kubectl context for --live and collect [default: the current one]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand nodes" -l cluster -d 'Cluster state to judge against; its objects are not reported on. Repeatable' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand nodes" -l kube-version -d 'Answer as this Kubernetes version [default: the newest kubelet among the nodes, else 1.34]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand nodes" -l env -d 'Check only this configured environment [default: all of them, when there is no INPUT]. Repeatable' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand nodes" -s f -l values -d 'Values for a chart named as INPUT. Repeatable, and the last wins' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand nodes" -s n -l namespace -d 'The namespace of manifests that name none [default: default]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand nodes" -l config -d 'The configuration [default: the nearest .schedlint.yaml in or above the working folder]' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand nodes" -l base -d 'Report only what is new or worse than at this git revision' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand nodes" -l baseline -d 'Do not report the findings that this file lists' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand nodes" -l write-baseline -d 'Record today\'s findings in this file, so that only new ones are reported' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand nodes" -l min-severity -d 'Hide findings below this severity [default: warning]' -r -f -a "error\t''
warning\t''
note\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand nodes" -l fail-on -d 'Exit 1 on a finding of this severity or worse [default: error]' -r -f -a "error\t''
warning\t''
note\t''
never\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand nodes" -l format -d 'How to print the result' -r -f -a "human\t''
json\t''
markdown\t''
html\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand nodes" -l color -d 'When to use colour; NO_COLOR is honoured' -r -f -a "auto\t''
always\t''
never\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand nodes" -l live -d 'Read the cluster through your kubectl: as the input, or beside an INPUT as --cluster'
complete -c schedlint -n "__fish_schedlint_using_subcommand nodes" -l complete -d 'The input is the whole cluster: what it lacks does not exist, and nothing is assumed'
complete -c schedlint -n "__fish_schedlint_using_subcommand nodes" -l no-render -d 'Run neither helm nor kustomize'
complete -c schedlint -n "__fish_schedlint_using_subcommand nodes" -l no-cache -d 'Render afresh, and store no render in the cache'
complete -c schedlint -n "__fish_schedlint_using_subcommand nodes" -l no-config -d 'Read no configuration'
complete -c schedlint -n "__fish_schedlint_using_subcommand nodes" -l no-stdin -d 'With no INPUT, leave standard input alone: check the configured paths, else `.`'
complete -c schedlint -n "__fish_schedlint_using_subcommand nodes" -s v -l verbose -d 'List the skipped files, and everything that long output leaves out'
complete -c schedlint -n "__fish_schedlint_using_subcommand nodes" -s q -l quiet -d 'Show the findings and a closing line for each environment, as suits a hook'
complete -c schedlint -n "__fish_schedlint_using_subcommand nodes" -s h -l help -d 'Print help'
complete -c schedlint -n "__fish_schedlint_using_subcommand matrix" -l context -d 'The kubectl context for --live and collect [default: the current one]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand matrix" -l cluster -d 'Cluster state to judge against; its objects are not reported on. Repeatable' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand matrix" -l kube-version -d 'Answer as this Kubernetes version [default: the newest kubelet among the nodes, else 1.34]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand matrix" -l env -d 'Check only this configured environment [default: all of them, when there is no INPUT]. Repeatable' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand matrix" -s f -l values -d 'Values for a chart named as INPUT. Repeatable, and the last wins' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand matrix" -s n -l namespace -d 'The namespace of manifests that name none [default: default]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand matrix" -l config -d 'The configuration [default: the nearest .schedlint.yaml in or above the working folder]' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand matrix" -l base -d 'Report only what is new or worse than at this git revision' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand matrix" -l baseline -d 'Do not report the findings that this file lists' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand matrix" -l write-baseline -d 'Record today\'s findings in this file, so that only new ones are reported' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand matrix" -l min-severity -d 'Hide findings below this severity [default: warning]' -r -f -a "error\t''
warning\t''
note\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand matrix" -l fail-on -d 'Exit 1 on a finding of this severity or worse [default: error]' -r -f -a "error\t''
warning\t''
note\t''
never\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand matrix" -l format -d 'How to print the result' -r -f -a "human\t''
short\t''
json\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand matrix" -l color -d 'When to use colour; NO_COLOR is honoured' -r -f -a "auto\t''
always\t''
never\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand matrix" -l live -d 'Read the cluster through your kubectl: as the input, or beside an INPUT as --cluster'
complete -c schedlint -n "__fish_schedlint_using_subcommand matrix" -l complete -d 'The input is the whole cluster: what it lacks does not exist, and nothing is assumed'
complete -c schedlint -n "__fish_schedlint_using_subcommand matrix" -l no-render -d 'Run neither helm nor kustomize'
complete -c schedlint -n "__fish_schedlint_using_subcommand matrix" -l no-cache -d 'Render afresh, and store no render in the cache'
complete -c schedlint -n "__fish_schedlint_using_subcommand matrix" -l no-config -d 'Read no configuration'
complete -c schedlint -n "__fish_schedlint_using_subcommand matrix" -l no-stdin -d 'With no INPUT, leave standard input alone: check the configured paths, else `.`'
complete -c schedlint -n "__fish_schedlint_using_subcommand matrix" -s v -l verbose -d 'List the skipped files, and everything that long output leaves out'
complete -c schedlint -n "__fish_schedlint_using_subcommand matrix" -s q -l quiet -d 'Show the findings and a closing line for each environment, as suits a hook'
complete -c schedlint -n "__fish_schedlint_using_subcommand matrix" -s h -l help -d 'Print help'
complete -c schedlint -n "__fish_schedlint_using_subcommand what-if" -l lose -d 'Remove these nodes' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand what-if" -l cordon -d 'Cordon these nodes' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand what-if" -l uncordon -d 'Uncordon these nodes' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand what-if" -l taint -d 'Add the taint key=value:Effect, or remove it with a trailing `-`' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand what-if" -l label -d 'Set the label key=value, or remove it with `key-`' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand what-if" -l add -d 'Add N nodes like these' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand what-if" -l drain -d 'Drain these nodes one at a time, under their pods\' disruption budgets' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand what-if" -l upgrade -d 'Replace these nodes one at a time: add, drain, delete' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand what-if" -l surge -d 'How many nodes an upgrade adds ahead of its drains [default: 1]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand what-if" -l lose-each -d 'Make one scenario for each value of this label, in which its nodes are lost' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand what-if" -l context -d 'The kubectl context for --live and collect [default: the current one]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand what-if" -l cluster -d 'Cluster state to judge against; its objects are not reported on. Repeatable' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand what-if" -l kube-version -d 'Answer as this Kubernetes version [default: the newest kubelet among the nodes, else 1.34]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand what-if" -l env -d 'Check only this configured environment [default: all of them, when there is no INPUT]. Repeatable' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand what-if" -s f -l values -d 'Values for a chart named as INPUT. Repeatable, and the last wins' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand what-if" -s n -l namespace -d 'The namespace of manifests that name none [default: default]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand what-if" -l config -d 'The configuration [default: the nearest .schedlint.yaml in or above the working folder]' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand what-if" -l base -d 'Report only what is new or worse than at this git revision' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand what-if" -l baseline -d 'Do not report the findings that this file lists' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand what-if" -l write-baseline -d 'Record today\'s findings in this file, so that only new ones are reported' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand what-if" -l min-severity -d 'Hide findings below this severity [default: warning]' -r -f -a "error\t''
warning\t''
note\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand what-if" -l fail-on -d 'Exit 1 on a finding of this severity or worse [default: error]' -r -f -a "error\t''
warning\t''
note\t''
never\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand what-if" -l format -d 'How to print the result' -r -f -a "human\t''
json\t''
markdown\t''
html\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand what-if" -l color -d 'When to use colour; NO_COLOR is honoured' -r -f -a "auto\t''
always\t''
never\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand what-if" -l force -d 'Let a drain delete pods that have no controller'
complete -c schedlint -n "__fish_schedlint_using_subcommand what-if" -l delete-emptydir-data -d 'Let a drain evict pods that have an emptyDir'
complete -c schedlint -n "__fish_schedlint_using_subcommand what-if" -l live -d 'Read the cluster through your kubectl: as the input, or beside an INPUT as --cluster'
complete -c schedlint -n "__fish_schedlint_using_subcommand what-if" -l complete -d 'The input is the whole cluster: what it lacks does not exist, and nothing is assumed'
complete -c schedlint -n "__fish_schedlint_using_subcommand what-if" -l no-render -d 'Run neither helm nor kustomize'
complete -c schedlint -n "__fish_schedlint_using_subcommand what-if" -l no-cache -d 'Render afresh, and store no render in the cache'
complete -c schedlint -n "__fish_schedlint_using_subcommand what-if" -l no-config -d 'Read no configuration'
complete -c schedlint -n "__fish_schedlint_using_subcommand what-if" -l no-stdin -d 'With no INPUT, leave standard input alone: check the configured paths, else `.`'
complete -c schedlint -n "__fish_schedlint_using_subcommand what-if" -s v -l verbose -d 'List the skipped files, and everything that long output leaves out'
complete -c schedlint -n "__fish_schedlint_using_subcommand what-if" -s q -l quiet -d 'Show the findings and a closing line for each environment, as suits a hook'
complete -c schedlint -n "__fish_schedlint_using_subcommand what-if" -s h -l help -d 'Print help'
complete -c schedlint -n "__fish_schedlint_using_subcommand capacity" -l for -d 'Say how many more replicas of this workload fit, and what stops the next: `web`, `shop/web` or `deploy/web`' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand capacity" -l context -d 'The kubectl context for --live and collect [default: the current one]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand capacity" -l cluster -d 'Cluster state to judge against; its objects are not reported on. Repeatable' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand capacity" -l kube-version -d 'Answer as this Kubernetes version [default: the newest kubelet among the nodes, else 1.34]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand capacity" -l env -d 'Check only this configured environment [default: all of them, when there is no INPUT]. Repeatable' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand capacity" -s f -l values -d 'Values for a chart named as INPUT. Repeatable, and the last wins' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand capacity" -s n -l namespace -d 'The namespace of manifests that name none [default: default]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand capacity" -l config -d 'The configuration [default: the nearest .schedlint.yaml in or above the working folder]' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand capacity" -l base -d 'Report only what is new or worse than at this git revision' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand capacity" -l baseline -d 'Do not report the findings that this file lists' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand capacity" -l write-baseline -d 'Record today\'s findings in this file, so that only new ones are reported' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand capacity" -l min-severity -d 'Hide findings below this severity [default: warning]' -r -f -a "error\t''
warning\t''
note\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand capacity" -l fail-on -d 'Exit 1 on a finding of this severity or worse [default: error]' -r -f -a "error\t''
warning\t''
note\t''
never\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand capacity" -l format -d 'How to print the result' -r -f -a "human\t''
json\t''
markdown\t''
html\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand capacity" -l color -d 'When to use colour; NO_COLOR is honoured' -r -f -a "auto\t''
always\t''
never\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand capacity" -l live -d 'Read the cluster through your kubectl: as the input, or beside an INPUT as --cluster'
complete -c schedlint -n "__fish_schedlint_using_subcommand capacity" -l complete -d 'The input is the whole cluster: what it lacks does not exist, and nothing is assumed'
complete -c schedlint -n "__fish_schedlint_using_subcommand capacity" -l no-render -d 'Run neither helm nor kustomize'
complete -c schedlint -n "__fish_schedlint_using_subcommand capacity" -l no-cache -d 'Render afresh, and store no render in the cache'
complete -c schedlint -n "__fish_schedlint_using_subcommand capacity" -l no-config -d 'Read no configuration'
complete -c schedlint -n "__fish_schedlint_using_subcommand capacity" -l no-stdin -d 'With no INPUT, leave standard input alone: check the configured paths, else `.`'
complete -c schedlint -n "__fish_schedlint_using_subcommand capacity" -s v -l verbose -d 'List the skipped files, and everything that long output leaves out'
complete -c schedlint -n "__fish_schedlint_using_subcommand capacity" -s q -l quiet -d 'Show the findings and a closing line for each environment, as suits a hook'
complete -c schedlint -n "__fish_schedlint_using_subcommand capacity" -s h -l help -d 'Print help'
complete -c schedlint -n "__fish_schedlint_using_subcommand fix" -l context -d 'The kubectl context for --live and collect [default: the current one]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand fix" -l cluster -d 'Cluster state to judge against; its objects are not reported on. Repeatable' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand fix" -l kube-version -d 'Answer as this Kubernetes version [default: the newest kubelet among the nodes, else 1.34]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand fix" -l env -d 'Check only this configured environment [default: all of them, when there is no INPUT]. Repeatable' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand fix" -s f -l values -d 'Values for a chart named as INPUT. Repeatable, and the last wins' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand fix" -s n -l namespace -d 'The namespace of manifests that name none [default: default]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand fix" -l config -d 'The configuration [default: the nearest .schedlint.yaml in or above the working folder]' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand fix" -l base -d 'Report only what is new or worse than at this git revision' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand fix" -l baseline -d 'Do not report the findings that this file lists' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand fix" -l write-baseline -d 'Record today\'s findings in this file, so that only new ones are reported' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand fix" -l min-severity -d 'Hide findings below this severity [default: warning]' -r -f -a "error\t''
warning\t''
note\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand fix" -l fail-on -d 'Exit 1 on a finding of this severity or worse [default: error]' -r -f -a "error\t''
warning\t''
note\t''
never\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand fix" -l format -d 'How to print the result' -r -f -a "human\t''
short\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand fix" -l color -d 'When to use colour; NO_COLOR is honoured' -r -f -a "auto\t''
always\t''
never\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand fix" -l diff -d 'Print a patch for `git apply` instead of editing the files'
complete -c schedlint -n "__fish_schedlint_using_subcommand fix" -l unsafe -d 'Also apply the best fix that changes where or how pods run'
complete -c schedlint -n "__fish_schedlint_using_subcommand fix" -l live -d 'Read the cluster through your kubectl: as the input, or beside an INPUT as --cluster'
complete -c schedlint -n "__fish_schedlint_using_subcommand fix" -l complete -d 'The input is the whole cluster: what it lacks does not exist, and nothing is assumed'
complete -c schedlint -n "__fish_schedlint_using_subcommand fix" -l no-render -d 'Run neither helm nor kustomize'
complete -c schedlint -n "__fish_schedlint_using_subcommand fix" -l no-cache -d 'Render afresh, and store no render in the cache'
complete -c schedlint -n "__fish_schedlint_using_subcommand fix" -l no-config -d 'Read no configuration'
complete -c schedlint -n "__fish_schedlint_using_subcommand fix" -l no-stdin -d 'With no INPUT, leave standard input alone: check the configured paths, else `.`'
complete -c schedlint -n "__fish_schedlint_using_subcommand fix" -s v -l verbose -d 'List the skipped files, and everything that long output leaves out'
complete -c schedlint -n "__fish_schedlint_using_subcommand fix" -s q -l quiet -d 'Show the findings and a closing line for each environment, as suits a hook'
complete -c schedlint -n "__fish_schedlint_using_subcommand fix" -s h -l help -d 'Print help'
complete -c schedlint -n "__fish_schedlint_using_subcommand init" -l context -d 'The kubectl context for --live and collect [default: the current one]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand init" -l cluster -d 'Cluster state to judge against; its objects are not reported on. Repeatable' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand init" -l kube-version -d 'Answer as this Kubernetes version [default: the newest kubelet among the nodes, else 1.34]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand init" -l env -d 'Check only this configured environment [default: all of them, when there is no INPUT]. Repeatable' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand init" -s f -l values -d 'Values for a chart named as INPUT. Repeatable, and the last wins' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand init" -s n -l namespace -d 'The namespace of manifests that name none [default: default]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand init" -l config -d 'The configuration [default: the nearest .schedlint.yaml in or above the working folder]' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand init" -l base -d 'Report only what is new or worse than at this git revision' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand init" -l baseline -d 'Do not report the findings that this file lists' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand init" -l write-baseline -d 'Record today\'s findings in this file, so that only new ones are reported' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand init" -l min-severity -d 'Hide findings below this severity [default: warning]' -r -f -a "error\t''
warning\t''
note\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand init" -l fail-on -d 'Exit 1 on a finding of this severity or worse [default: error]' -r -f -a "error\t''
warning\t''
note\t''
never\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand init" -l format -d 'How to print the result' -r -f -a "human\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand init" -l color -d 'When to use colour; NO_COLOR is honoured' -r -f -a "auto\t''
always\t''
never\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand init" -l live -d 'Read the cluster through your kubectl: as the input, or beside an INPUT as --cluster'
complete -c schedlint -n "__fish_schedlint_using_subcommand init" -l complete -d 'The input is the whole cluster: what it lacks does not exist, and nothing is assumed'
complete -c schedlint -n "__fish_schedlint_using_subcommand init" -l no-render -d 'Run neither helm nor kustomize'
complete -c schedlint -n "__fish_schedlint_using_subcommand init" -l no-cache -d 'Render afresh, and store no render in the cache'
complete -c schedlint -n "__fish_schedlint_using_subcommand init" -l no-config -d 'Read no configuration'
complete -c schedlint -n "__fish_schedlint_using_subcommand init" -l no-stdin -d 'With no INPUT, leave standard input alone: check the configured paths, else `.`'
complete -c schedlint -n "__fish_schedlint_using_subcommand init" -s v -l verbose -d 'List the skipped files, and everything that long output leaves out'
complete -c schedlint -n "__fish_schedlint_using_subcommand init" -s q -l quiet -d 'Show the findings and a closing line for each environment, as suits a hook'
complete -c schedlint -n "__fish_schedlint_using_subcommand init" -s h -l help -d 'Print help'
complete -c schedlint -n "__fish_schedlint_using_subcommand lsp" -l context -d 'The kubectl context for --live and collect [default: the current one]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand lsp" -l cluster -d 'Cluster state to judge against; its objects are not reported on. Repeatable' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand lsp" -l kube-version -d 'Answer as this Kubernetes version [default: the newest kubelet among the nodes, else 1.34]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand lsp" -l env -d 'Check only this configured environment [default: all of them, when there is no INPUT]. Repeatable' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand lsp" -s f -l values -d 'Values for a chart named as INPUT. Repeatable, and the last wins' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand lsp" -s n -l namespace -d 'The namespace of manifests that name none [default: default]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand lsp" -l config -d 'The configuration [default: the nearest .schedlint.yaml in or above the working folder]' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand lsp" -l base -d 'Report only what is new or worse than at this git revision' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand lsp" -l baseline -d 'Do not report the findings that this file lists' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand lsp" -l write-baseline -d 'Record today\'s findings in this file, so that only new ones are reported' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand lsp" -l min-severity -d 'Hide findings below this severity [default: warning]' -r -f -a "error\t''
warning\t''
note\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand lsp" -l fail-on -d 'Exit 1 on a finding of this severity or worse [default: error]' -r -f -a "error\t''
warning\t''
note\t''
never\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand lsp" -l format -d 'How to print the result' -r -f -a "human\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand lsp" -l color -d 'When to use colour; NO_COLOR is honoured' -r -f -a "auto\t''
always\t''
never\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand lsp" -l stdio -d 'Clients for VS Code add this'
complete -c schedlint -n "__fish_schedlint_using_subcommand lsp" -l live -d 'Read the cluster through your kubectl: as the input, or beside an INPUT as --cluster'
complete -c schedlint -n "__fish_schedlint_using_subcommand lsp" -l complete -d 'The input is the whole cluster: what it lacks does not exist, and nothing is assumed'
complete -c schedlint -n "__fish_schedlint_using_subcommand lsp" -l no-render -d 'Run neither helm nor kustomize'
complete -c schedlint -n "__fish_schedlint_using_subcommand lsp" -l no-cache -d 'Render afresh, and store no render in the cache'
complete -c schedlint -n "__fish_schedlint_using_subcommand lsp" -l no-config -d 'Read no configuration'
complete -c schedlint -n "__fish_schedlint_using_subcommand lsp" -l no-stdin -d 'With no INPUT, leave standard input alone: check the configured paths, else `.`'
complete -c schedlint -n "__fish_schedlint_using_subcommand lsp" -s v -l verbose -d 'List the skipped files, and everything that long output leaves out'
complete -c schedlint -n "__fish_schedlint_using_subcommand lsp" -s q -l quiet -d 'Show the findings and a closing line for each environment, as suits a hook'
complete -c schedlint -n "__fish_schedlint_using_subcommand lsp" -s h -l help -d 'Print help'
complete -c schedlint -n "__fish_schedlint_using_subcommand fetch" -l context -d 'The kubectl context for --live and collect [default: the current one]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand fetch" -l cluster -d 'Cluster state to judge against; its objects are not reported on. Repeatable' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand fetch" -l kube-version -d 'Answer as this Kubernetes version [default: the newest kubelet among the nodes, else 1.34]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand fetch" -l env -d 'Check only this configured environment [default: all of them, when there is no INPUT]. Repeatable' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand fetch" -s f -l values -d 'Values for a chart named as INPUT. Repeatable, and the last wins' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand fetch" -s n -l namespace -d 'The namespace of manifests that name none [default: default]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand fetch" -l config -d 'The configuration [default: the nearest .schedlint.yaml in or above the working folder]' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand fetch" -l base -d 'Also fetch what this git revision names' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand fetch" -l baseline -d 'Do not report the findings that this file lists' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand fetch" -l write-baseline -d 'Record today\'s findings in this file, so that only new ones are reported' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand fetch" -l min-severity -d 'Hide findings below this severity [default: warning]' -r -f -a "error\t''
warning\t''
note\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand fetch" -l fail-on -d 'Exit 1 on a finding of this severity or worse [default: error]' -r -f -a "error\t''
warning\t''
note\t''
never\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand fetch" -l format -d 'How to print the result' -r -f -a "human\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand fetch" -l color -d 'When to use colour; NO_COLOR is honoured' -r -f -a "auto\t''
always\t''
never\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand fetch" -l update -d 'Move the ranges and branches in .schedlint.lock on to what they now stand for'
complete -c schedlint -n "__fish_schedlint_using_subcommand fetch" -l live -d 'Read the cluster through your kubectl: as the input, or beside an INPUT as --cluster'
complete -c schedlint -n "__fish_schedlint_using_subcommand fetch" -l complete -d 'The input is the whole cluster: what it lacks does not exist, and nothing is assumed'
complete -c schedlint -n "__fish_schedlint_using_subcommand fetch" -l no-render -d 'Run neither helm nor kustomize'
complete -c schedlint -n "__fish_schedlint_using_subcommand fetch" -l no-cache -d 'Render afresh, and store no render in the cache'
complete -c schedlint -n "__fish_schedlint_using_subcommand fetch" -l no-config -d 'Read no configuration'
complete -c schedlint -n "__fish_schedlint_using_subcommand fetch" -l no-stdin -d 'With no INPUT, leave standard input alone: check the configured paths, else `.`'
complete -c schedlint -n "__fish_schedlint_using_subcommand fetch" -s v -l verbose -d 'List the skipped files, and everything that long output leaves out'
complete -c schedlint -n "__fish_schedlint_using_subcommand fetch" -s q -l quiet -d 'Show the findings and a closing line for each environment, as suits a hook'
complete -c schedlint -n "__fish_schedlint_using_subcommand fetch" -s h -l help -d 'Print help'
complete -c schedlint -n "__fish_schedlint_using_subcommand snapshot" -l context -d 'The kubectl context for --live and collect [default: the current one]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand snapshot" -l cluster -d 'Cluster state to judge against; its objects are not reported on. Repeatable' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand snapshot" -l kube-version -d 'Answer as this Kubernetes version [default: the newest kubelet among the nodes, else 1.34]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand snapshot" -l env -d 'Check only this configured environment [default: all of them, when there is no INPUT]. Repeatable' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand snapshot" -s f -l values -d 'Values for a chart named as INPUT. Repeatable, and the last wins' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand snapshot" -s n -l namespace -d 'The namespace of manifests that name none [default: default]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand snapshot" -l config -d 'The configuration [default: the nearest .schedlint.yaml in or above the working folder]' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand snapshot" -l base -d 'Report only what is new or worse than at this git revision' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand snapshot" -l baseline -d 'Do not report the findings that this file lists' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand snapshot" -l write-baseline -d 'Record today\'s findings in this file, so that only new ones are reported' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand snapshot" -l min-severity -d 'Hide findings below this severity [default: warning]' -r -f -a "error\t''
warning\t''
note\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand snapshot" -l fail-on -d 'Exit 1 on a finding of this severity or worse [default: error]' -r -f -a "error\t''
warning\t''
note\t''
never\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand snapshot" -l format -d 'How to print the result' -r -f -a "human\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand snapshot" -l color -d 'When to use colour; NO_COLOR is honoured' -r -f -a "auto\t''
always\t''
never\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand snapshot" -l nodes-only -d 'Keep only what changes rarely: nodes, pools, classes, devices, queues and DaemonSets'
complete -c schedlint -n "__fish_schedlint_using_subcommand snapshot" -l live -d 'Read the cluster through your kubectl: as the input, or beside an INPUT as --cluster'
complete -c schedlint -n "__fish_schedlint_using_subcommand snapshot" -l complete -d 'The input is the whole cluster: what it lacks does not exist, and nothing is assumed'
complete -c schedlint -n "__fish_schedlint_using_subcommand snapshot" -l no-render -d 'Run neither helm nor kustomize'
complete -c schedlint -n "__fish_schedlint_using_subcommand snapshot" -l no-cache -d 'Render afresh, and store no render in the cache'
complete -c schedlint -n "__fish_schedlint_using_subcommand snapshot" -l no-config -d 'Read no configuration'
complete -c schedlint -n "__fish_schedlint_using_subcommand snapshot" -l no-stdin -d 'With no INPUT, leave standard input alone: check the configured paths, else `.`'
complete -c schedlint -n "__fish_schedlint_using_subcommand snapshot" -s v -l verbose -d 'List the skipped files, and everything that long output leaves out'
complete -c schedlint -n "__fish_schedlint_using_subcommand snapshot" -s q -l quiet -d 'Show the findings and a closing line for each environment, as suits a hook'
complete -c schedlint -n "__fish_schedlint_using_subcommand snapshot" -s h -l help -d 'Print help'
complete -c schedlint -n "__fish_schedlint_using_subcommand collect" -l context -d 'The kubectl context for --live and collect [default: the current one]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand collect" -l cluster -d 'Cluster state to judge against; its objects are not reported on. Repeatable' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand collect" -l kube-version -d 'Answer as this Kubernetes version [default: the newest kubelet among the nodes, else 1.34]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand collect" -l env -d 'Check only this configured environment [default: all of them, when there is no INPUT]. Repeatable' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand collect" -s f -l values -d 'Values for a chart named as INPUT. Repeatable, and the last wins' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand collect" -s n -l namespace -d 'The namespace of manifests that name none [default: default]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand collect" -l config -d 'The configuration [default: the nearest .schedlint.yaml in or above the working folder]' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand collect" -l base -d 'Report only what is new or worse than at this git revision' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand collect" -l baseline -d 'Do not report the findings that this file lists' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand collect" -l write-baseline -d 'Record today\'s findings in this file, so that only new ones are reported' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand collect" -l min-severity -d 'Hide findings below this severity [default: warning]' -r -f -a "error\t''
warning\t''
note\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand collect" -l fail-on -d 'Exit 1 on a finding of this severity or worse [default: error]' -r -f -a "error\t''
warning\t''
note\t''
never\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand collect" -l format -d 'How to print the result' -r -f -a "human\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand collect" -l color -d 'When to use colour; NO_COLOR is honoured' -r -f -a "auto\t''
always\t''
never\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand collect" -l live -d 'Read the cluster through your kubectl: as the input, or beside an INPUT as --cluster'
complete -c schedlint -n "__fish_schedlint_using_subcommand collect" -l complete -d 'The input is the whole cluster: what it lacks does not exist, and nothing is assumed'
complete -c schedlint -n "__fish_schedlint_using_subcommand collect" -l no-render -d 'Run neither helm nor kustomize'
complete -c schedlint -n "__fish_schedlint_using_subcommand collect" -l no-cache -d 'Render afresh, and store no render in the cache'
complete -c schedlint -n "__fish_schedlint_using_subcommand collect" -l no-config -d 'Read no configuration'
complete -c schedlint -n "__fish_schedlint_using_subcommand collect" -l no-stdin -d 'With no INPUT, leave standard input alone: check the configured paths, else `.`'
complete -c schedlint -n "__fish_schedlint_using_subcommand collect" -s v -l verbose -d 'List the skipped files, and everything that long output leaves out'
complete -c schedlint -n "__fish_schedlint_using_subcommand collect" -s q -l quiet -d 'Show the findings and a closing line for each environment, as suits a hook'
complete -c schedlint -n "__fish_schedlint_using_subcommand collect" -s h -l help -d 'Print help'
complete -c schedlint -n "__fish_schedlint_using_subcommand rules" -l context -d 'The kubectl context for --live and collect [default: the current one]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand rules" -l cluster -d 'Cluster state to judge against; its objects are not reported on. Repeatable' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand rules" -l kube-version -d 'Answer as this Kubernetes version [default: the newest kubelet among the nodes, else 1.34]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand rules" -l env -d 'Check only this configured environment [default: all of them, when there is no INPUT]. Repeatable' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand rules" -s f -l values -d 'Values for a chart named as INPUT. Repeatable, and the last wins' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand rules" -s n -l namespace -d 'The namespace of manifests that name none [default: default]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand rules" -l config -d 'The configuration [default: the nearest .schedlint.yaml in or above the working folder]' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand rules" -l base -d 'Report only what is new or worse than at this git revision' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand rules" -l baseline -d 'Do not report the findings that this file lists' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand rules" -l write-baseline -d 'Record today\'s findings in this file, so that only new ones are reported' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand rules" -l min-severity -d 'Hide findings below this severity [default: warning]' -r -f -a "error\t''
warning\t''
note\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand rules" -l fail-on -d 'Exit 1 on a finding of this severity or worse [default: error]' -r -f -a "error\t''
warning\t''
note\t''
never\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand rules" -l format -d 'How to print the result' -r -f -a "human\t''
short\t''
json\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand rules" -l color -d 'When to use colour; NO_COLOR is honoured' -r -f -a "auto\t''
always\t''
never\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand rules" -l markdown -d 'Print the documentation of every rule as Markdown'
complete -c schedlint -n "__fish_schedlint_using_subcommand rules" -l live -d 'Read the cluster through your kubectl: as the input, or beside an INPUT as --cluster'
complete -c schedlint -n "__fish_schedlint_using_subcommand rules" -l complete -d 'The input is the whole cluster: what it lacks does not exist, and nothing is assumed'
complete -c schedlint -n "__fish_schedlint_using_subcommand rules" -l no-render -d 'Run neither helm nor kustomize'
complete -c schedlint -n "__fish_schedlint_using_subcommand rules" -l no-cache -d 'Render afresh, and store no render in the cache'
complete -c schedlint -n "__fish_schedlint_using_subcommand rules" -l no-config -d 'Read no configuration'
complete -c schedlint -n "__fish_schedlint_using_subcommand rules" -l no-stdin -d 'With no INPUT, leave standard input alone: check the configured paths, else `.`'
complete -c schedlint -n "__fish_schedlint_using_subcommand rules" -s v -l verbose -d 'List the skipped files, and everything that long output leaves out'
complete -c schedlint -n "__fish_schedlint_using_subcommand rules" -s q -l quiet -d 'Show the findings and a closing line for each environment, as suits a hook'
complete -c schedlint -n "__fish_schedlint_using_subcommand rules" -s h -l help -d 'Print help'
complete -c schedlint -n "__fish_schedlint_using_subcommand completions" -l context -d 'The kubectl context for --live and collect [default: the current one]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand completions" -l cluster -d 'Cluster state to judge against; its objects are not reported on. Repeatable' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand completions" -l kube-version -d 'Answer as this Kubernetes version [default: the newest kubelet among the nodes, else 1.34]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand completions" -l env -d 'Check only this configured environment [default: all of them, when there is no INPUT]. Repeatable' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand completions" -s f -l values -d 'Values for a chart named as INPUT. Repeatable, and the last wins' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand completions" -s n -l namespace -d 'The namespace of manifests that name none [default: default]' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand completions" -l config -d 'The configuration [default: the nearest .schedlint.yaml in or above the working folder]' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand completions" -l base -d 'Report only what is new or worse than at this git revision' -r
complete -c schedlint -n "__fish_schedlint_using_subcommand completions" -l baseline -d 'Do not report the findings that this file lists' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand completions" -l write-baseline -d 'Record today\'s findings in this file, so that only new ones are reported' -r -F
complete -c schedlint -n "__fish_schedlint_using_subcommand completions" -l min-severity -d 'Hide findings below this severity [default: warning]' -r -f -a "error\t''
warning\t''
note\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand completions" -l fail-on -d 'Exit 1 on a finding of this severity or worse [default: error]' -r -f -a "error\t''
warning\t''
note\t''
never\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand completions" -l format -d 'How to print the result' -r -f -a "human\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand completions" -l color -d 'When to use colour; NO_COLOR is honoured' -r -f -a "auto\t''
always\t''
never\t''"
complete -c schedlint -n "__fish_schedlint_using_subcommand completions" -l man -d 'Print the man page instead'
complete -c schedlint -n "__fish_schedlint_using_subcommand completions" -l live -d 'Read the cluster through your kubectl: as the input, or beside an INPUT as --cluster'
complete -c schedlint -n "__fish_schedlint_using_subcommand completions" -l complete -d 'The input is the whole cluster: what it lacks does not exist, and nothing is assumed'
complete -c schedlint -n "__fish_schedlint_using_subcommand completions" -l no-render -d 'Run neither helm nor kustomize'
complete -c schedlint -n "__fish_schedlint_using_subcommand completions" -l no-cache -d 'Render afresh, and store no render in the cache'
complete -c schedlint -n "__fish_schedlint_using_subcommand completions" -l no-config -d 'Read no configuration'
complete -c schedlint -n "__fish_schedlint_using_subcommand completions" -l no-stdin -d 'With no INPUT, leave standard input alone: check the configured paths, else `.`'
complete -c schedlint -n "__fish_schedlint_using_subcommand completions" -s v -l verbose -d 'List the skipped files, and everything that long output leaves out'
complete -c schedlint -n "__fish_schedlint_using_subcommand completions" -s q -l quiet -d 'Show the findings and a closing line for each environment, as suits a hook'
complete -c schedlint -n "__fish_schedlint_using_subcommand completions" -s h -l help -d 'Print help'
complete -c schedlint -n "__fish_schedlint_using_subcommand help; and not __fish_seen_subcommand_from check explain nodes matrix what-if capacity fix init lsp fetch snapshot collect rules completions help" -f -a "check" -d 'Lint, place every workload, and explain each one that does not fit (the default)'
complete -c schedlint -n "__fish_schedlint_using_subcommand help; and not __fish_seen_subcommand_from check explain nodes matrix what-if capacity fix init lsp fetch snapshot collect rules completions help" -f -a "explain" -d 'Show one subject in full: every node, every reason, and the ranking of the nodes that fit'
complete -c schedlint -n "__fish_schedlint_using_subcommand help; and not __fish_seen_subcommand_from check explain nodes matrix what-if capacity fix init lsp fetch snapshot collect rules completions help" -f -a "nodes" -d 'Show each node: its state, its taints, its requests against allocatable, and its largest tenants'
complete -c schedlint -n "__fish_schedlint_using_subcommand help; and not __fish_seen_subcommand_from check explain nodes matrix what-if capacity fix init lsp fetch snapshot collect rules completions help" -f -a "matrix" -d 'Show which workloads fit on which groups of nodes'
complete -c schedlint -n "__fish_schedlint_using_subcommand help; and not __fish_seen_subcommand_from check explain nodes matrix what-if capacity fix init lsp fetch snapshot collect rules completions help" -f -a "what-if" -d 'Show who is displaced by a change to the nodes, and who then cannot come back'
complete -c schedlint -n "__fish_schedlint_using_subcommand help; and not __fish_seen_subcommand_from check explain nodes matrix what-if capacity fix init lsp fetch snapshot collect rules completions help" -f -a "capacity" -d 'Show the free room by pool and zone, the nodes to add for all that is Pending, or how many more replicas fit'
complete -c schedlint -n "__fish_schedlint_using_subcommand help; and not __fish_seen_subcommand_from check explain nodes matrix what-if capacity fix init lsp fetch snapshot collect rules completions help" -f -a "fix" -d 'Apply checked fixes, or print them as a patch'
complete -c schedlint -n "__fish_schedlint_using_subcommand help; and not __fish_seen_subcommand_from check explain nodes matrix what-if capacity fix init lsp fetch snapshot collect rules completions help" -f -a "init" -d 'Look at this repository, write .schedlint.yaml, and say what to do next'
complete -c schedlint -n "__fish_schedlint_using_subcommand help; and not __fish_seen_subcommand_from check explain nodes matrix what-if capacity fix init lsp fetch snapshot collect rules completions help" -f -a "lsp" -d 'Serve an editor, with the Language Server Protocol on standard input and output'
complete -c schedlint -n "__fish_schedlint_using_subcommand help; and not __fish_seen_subcommand_from check explain nodes matrix what-if capacity fix init lsp fetch snapshot collect rules completions help" -f -a "fetch" -d 'Bring the remote charts, dependencies and bases that the input names into the cache, with your helm and git'
complete -c schedlint -n "__fish_schedlint_using_subcommand help; and not __fish_seen_subcommand_from check explain nodes matrix what-if capacity fix init lsp fetch snapshot collect rules completions help" -f -a "snapshot" -d 'Cut a dump down to a small, sorted file that gives the same verdicts and is safe to commit'
complete -c schedlint -n "__fish_schedlint_using_subcommand help; and not __fish_seen_subcommand_from check explain nodes matrix what-if capacity fix init lsp fetch snapshot collect rules completions help" -f -a "collect" -d 'Print a dump of the cluster, through your kubectl, that is safe to attach to a ticket'
complete -c schedlint -n "__fish_schedlint_using_subcommand help; and not __fish_seen_subcommand_from check explain nodes matrix what-if capacity fix init lsp fetch snapshot collect rules completions help" -f -a "rules" -d 'List the rules, or explain one'
complete -c schedlint -n "__fish_schedlint_using_subcommand help; and not __fish_seen_subcommand_from check explain nodes matrix what-if capacity fix init lsp fetch snapshot collect rules completions help" -f -a "completions" -d 'Print completions for a shell, or the man page'
complete -c schedlint -n "__fish_schedlint_using_subcommand help; and not __fish_seen_subcommand_from check explain nodes matrix what-if capacity fix init lsp fetch snapshot collect rules completions help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
